-- name: Badge print run
COPY (
    SELECT badge_id, first_name, last_name, job_title, company, ticket_type
    FROM raw.registration
    WHERE reg_status = 'confirmed'
) TO STDOUT WITH (FORMAT csv, HEADER);
