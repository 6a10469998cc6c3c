-- name: Promo code uptake
SELECT coalesce(promo_code, 'none') AS code, ticket_type, count(*) AS sold, avg(amount) AS average_fee
FROM v_revenue
GROUP BY 1, 2;
