-- Blanks count too, but a header that is repeated further down is no status. Too many give no row.
with counts as materialized (
    select part, day, cell, count(*) as rows from status_cells where written is distinct from $header group by all
)
select part, day::varchar as day, cell, rows from counts where (select count(distinct cell) from counts) <= $most;
