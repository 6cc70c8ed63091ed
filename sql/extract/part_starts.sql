select min(rowid) as row, part from staged_cells group by part order by row;
