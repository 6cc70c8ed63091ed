-- The columns that we may need, by position. A row's rowid is its place in the table.
create or replace temp table staged_cells as select {cells} from export;

select count(*) as rows from staged_cells;
