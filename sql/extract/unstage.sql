drop table staged_cells;
drop table spellings;
drop table days;
