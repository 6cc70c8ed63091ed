-- What the file's numbers show about its decimal mark, with an example of each kind.
create or replace temp table number_cells as
select cell, min(row) as row
from (
    select unnest([quantity_text, amount_text, price_text]) as cell, rowid + 1 as row
    from staged
    where coalesce(quantity_text, amount_text, price_text) is not null
)
where cell is not null
group by cell;

select decimal_mark(digits(cell)) as mark, arg_min('row ' || row || ': ' || cell, row) as example
from number_cells
group by mark;
