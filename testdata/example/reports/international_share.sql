-- name: International share
SELECT event_code,
       round(100.0 * count(*) FILTER (WHERE country <> 'GB') / count(*), 1) AS percent_abroad
FROM v_attendees
GROUP BY event_code;
