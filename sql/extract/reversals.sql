-- Money that goes back is no purchase, unless these are books in which every sale is negative.
delete from returns
where quantity > 0 and (select count(*) from returns where quantity > 0) > (
    select count(*) from kept.lines where amount > 0 and exists (from returns where quantity > 0)
);

insert into corrections (row, left_out) select row, 'refund' from returns where left_out is null;

-- What a customer gives back on the day of buying it was not bought.
create temp table reversed as
with sales as (
    select place, row, customer, day, item_id, try_cast(quantity as decimal(18, 6)) as units, amount, left_out
    from (from settled semi join returns using (customer, day))
    join products using (product) join files using (file)
    semi join returns using (customer, day, item_id)
    where quantity > 0 and (left_out is null or (left_out in ('refund', 'cancelled') and amount >= 0 is not false))
), given_back as (
    select customer, day, item_id, sum(try_cast(abs(quantity) as decimal(18, 6))) as units
    from returns
    -- With a positive quantity, less than the price is a discount.
    where quantity < 0 or (customer, day, item_id, round(-amount / quantity, 2)) in (
        select (customer, day, item_id, round(amount / units, 2)) from sales where amount > 0
    )
    group by all
)
-- Sales that a status has already left out take their share first.
select
    row, sales.units, amount, left_out,
    least(sales.units, sum(sales.units) over (
        partition by customer, day, item_id order by left_out is null, sales.units desc, amount, place, row
    ) - given_back.units) as kept
from sales join given_back using (customer, day, item_id);

insert into corrections
select
    row, if(kept <= 0, 'reversed the same day', null),
    if(kept <= 0, null, kept), if(kept <= 0, null, amount * kept / units)
from reversed
where left_out is null and kept < units;
