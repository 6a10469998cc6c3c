-- name: Campaign sources
SELECT utm_source, reg_channel, date_trunc('week', reg_date) AS week, count(*) AS sign_ups
FROM raw.registration
GROUP BY 1, 2, 3;
