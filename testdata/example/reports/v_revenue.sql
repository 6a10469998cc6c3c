CREATE VIEW public.v_revenue AS
SELECT event_code, reg_date, ticket_type, currency, promo_code, fee_paid AS amount
FROM raw.registration
WHERE reg_status = 'confirmed';
