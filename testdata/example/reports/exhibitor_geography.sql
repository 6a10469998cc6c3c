-- name: Exhibitor geographic breakdown
-- owner: exhibitor-success
SELECT e.name AS exhibitor, a.country, count(DISTINCT a.badge_id) AS leads
FROM scans s
JOIN v_attendees a USING (badge_id)
JOIN exhibitor e ON e.id = s.exhibitor_id
GROUP BY 1, 2
ORDER BY 1, leads DESC;
