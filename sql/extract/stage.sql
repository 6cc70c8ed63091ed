-- One file under our column names. Its rowid is its place in the file.
create or replace temp table staged as from export;
