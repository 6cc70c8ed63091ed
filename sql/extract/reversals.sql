create temp table returns as
select row, user_id, day, item_id, quantity, amount, left_out
from all_lines
where (quantity < 0 or amount < 0) and coalesce(left_out, 'refund') in ('refund', 'cancelled');

-- Money that goes back is no purchase, unless these are books in which every sale is negative.
delete from returns
where quantity > 0 and (select count(*) from returns where quantity > 0) > (
    select count(*) from all_lines where amount > 0 and exists (from returns where quantity > 0)
);

update all_lines set left_out = 'refund' where row in (select row from returns where left_out is null);

-- What a customer gives back on the day of buying it was not bought.
create temp table reversed as
with sales as (
    select row, user_id, day, item_id, try_cast(quantity as decimal(18, 6)) as units, amount, left_out
    from all_lines semi join returns using (user_id, day, item_id)
    where quantity > 0 and (left_out is null or (left_out in ('refund', 'cancelled') and amount >= 0 is not false))
), given_back as (
    select user_id, day, item_id, sum(try_cast(abs(quantity) as decimal(18, 6))) as units
    from returns
    -- With a positive quantity, less than the price is a discount.
    where quantity < 0 or (user_id, day, item_id, round(-amount / quantity, 2)) in (
        select (user_id, day, item_id, round(amount / units, 2)) from sales where amount > 0
    )
    group by all
)
-- Sales that a status has already left out take their share first.
select
    row, sales.units, left_out,
    least(sales.units, sum(sales.units) over (
        partition by user_id, day, item_id order by left_out is null, sales.units desc, amount, row
    ) - given_back.units) as kept
from sales join given_back using (user_id, day, item_id);

update all_lines set
    left_out = if(kept <= 0, 'reversed the same day', null),
    quantity = if(kept <= 0, quantity, kept),
    amount = if(kept <= 0, amount, amount * kept / units)
from reversed
where all_lines.row = reversed.row and reversed.left_out is null and kept < units;
