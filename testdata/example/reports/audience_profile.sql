-- name: Audience profile
WITH source AS (SELECT * FROM raw.registration)
SELECT industry, seniority, count(*) AS people
FROM source
WHERE ticket_type IN ('visitor', 'vip')
GROUP BY ROLLUP (industry, seniority);
