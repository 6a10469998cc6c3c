-- Everyone who is coming.
CREATE VIEW public.v_attendees AS
SELECT badge_id,
       event_code,
       first_name || ' ' || last_name AS full_name,
       email,
       company,
       reg_country AS country,
       ticket_type,
       exhibitor_id,
       visa_required
FROM raw.registration
WHERE reg_status <> 'cancelled';
