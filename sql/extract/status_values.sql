-- Blanks count too, but a header that is repeated further down is no status.
select cell, count(*) as rows
from status_cells
where written is distinct from $header
group by cell
order by rows desc, cell
limit $most;
