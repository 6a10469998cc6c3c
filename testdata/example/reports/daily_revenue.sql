-- name: Daily revenue
-- owner: finance
SELECT reg_date, currency, sum(amount) AS taken,
       sum(sum(amount)) OVER (PARTITION BY currency ORDER BY reg_date) AS to_date
FROM v_revenue
WHERE event_code = :event
GROUP BY reg_date, currency;
