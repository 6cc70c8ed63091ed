-- A file has few distinct days, however many rows it has.
create or replace temp table spellings as
select date_text, day_text(date_text) as spelling, min(rowid) + 1 as row
from staged
where date_text is not null
group by date_text;

select spelling, min(row) as row from spellings group by spelling order by row limit $most;
