-- One file under our column names. Its rowid is its place in the file.
create or replace temp table staged_columns as from export;

-- The columns that the file lacks are null, and take no room.
create or replace temp view staged as
select rowid, * from staged_columns union all by name from no_columns where false;
