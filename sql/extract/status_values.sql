-- A header that is repeated further down is no status.
select cell, count(*) as rows
from status_cells
where cell is not null and written <> $header
group by cell
order by rows desc, cell
limit $most;
