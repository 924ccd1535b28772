"""A table with a row for each phone spoken, and what is measured for each row."""
