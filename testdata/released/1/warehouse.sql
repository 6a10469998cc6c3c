CREATE TABLE people (id int, email text, salary int);
