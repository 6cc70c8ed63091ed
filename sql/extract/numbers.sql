-- A table has few distinct numbers, however many rows it has.
create or replace temp table number_cells as
select part, cell, min(row) as row
from (
    select part, row, unnest(
        [quantity_text, amount_text, price_text, cancelled_quantity_text, refunded_quantity_text]
    ) as cell
    from staged
    where coalesce(quantity_text, amount_text, price_text, cancelled_quantity_text, refunded_quantity_text)
        is not null
)
where cell is not null
group by all;

create or replace temp table numbers as
select
    cell,
    sign_of(cell) * with_decimal(figures, '.', ',') as with_point,
    sign_of(cell) * with_decimal(figures, ',', '.') as with_comma
from (select cell, digits(cell) as figures from (select distinct cell from number_cells));
