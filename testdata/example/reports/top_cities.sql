-- name: Top cities
WITH ranked AS (
    SELECT reg_country, reg_city, count(*) AS people,
           rank() OVER (PARTITION BY reg_country ORDER BY count(*) DESC) AS place
    FROM registration
    GROUP BY reg_country, reg_city
)
SELECT * FROM ranked WHERE place <= 3;
