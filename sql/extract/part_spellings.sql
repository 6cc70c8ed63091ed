select part, spelling, min(row) as row from spellings group by part, spelling order by row;
