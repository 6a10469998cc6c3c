SELECT placed, sum(total) FROM orders WHERE status = 'paid' GROUP BY 1
