select (select count(*) from numbered_lines) as whole, count(*) as broken, min(row) as broken_row
from broken_lines;
