-- The lines of the customers from $first up to $end. Those who were there at the last full read have
-- steady numbers in the same order, so DuckDB skips nearly all other lines.
with own as materialized (
    select customer, (number - $first)::integer as number from customer_numbers where number >= $first and number < $end
), lines as (
    from whole_lines join own using (customer) where customer between $lowest and $highest
    union all from whole_lines join own using (customer) where customer >= $later
)
select number, (day - date '1970-01-01')::integer as day, item, quantity, coalesce(amount, 0) as amount
from lines join product_items using (product);
