-- name: Visa letters
-- owner: operations
SELECT full_name, email, company, country
FROM v_attendees
WHERE visa_required
ORDER BY country, full_name;
