-- A basket is the distinct items that one customer bought on one day. Decimal sums do not depend
-- on the order of the rows, so the same data gives the same plans.
insert into numbered_purchases
select
    customer, day, item,
    sum(units)::double,
    sum(try_cast(amount as decimal(18, 4))) filter (amount > 0)::double
        / nullif(sum(units) filter (amount > 0), 0)::double
from (
    select *, try_cast(quantity as decimal(18, 6)) as units
    from numbered_lines
    where customer >= $first and customer < $end
)
group by customer, day, item
order by customer, day, item;
