-- What the file's numbers show about its decimal mark, with an example of each kind.
select decimal_mark(digits(cell)) as mark, arg_min('row ' || row || ': ' || cell, row) as example
from number_cells
group by mark;
