-- What each file's numbers show about its decimal mark, with an example of each kind.
select
    part,
    case when with_comma is null then '.' when with_point is null then ',' else 'either' end as mark,
    min(row) as row,
    arg_min(cell, row) as cell
from number_cells join numbers using (cell)
where with_point is distinct from with_comma
group by all
order by row;
