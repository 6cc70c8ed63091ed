-- The columns that we may need. A row's rowid is its place in the table.
create or replace temp table staged_cells as from export;

select count(*) as rows from staged_cells;
