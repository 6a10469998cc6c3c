-- name: No-shows to follow up
SELECT r.email, r.first_name
FROM raw.registration r
WHERE r.marketing_opt_in
  AND r.checked_in_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM raw.scans s WHERE s.badge_id = r.badge_id);
