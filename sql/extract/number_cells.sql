-- A file has few distinct numbers, however many rows it has.
create or replace temp table number_cells as
select cell, min(row) as row
from (
    select unnest([quantity_text, amount_text, price_text]) as cell, rowid + 1 as row
    from staged
    where coalesce(quantity_text, amount_text, price_text) is not null
)
where cell is not null
group by cell;
