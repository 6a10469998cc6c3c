SELECT clinic, ward, count(*) FROM visits GROUP BY 1, 2
