-- Types one staged file and says which of its rows are not purchases.
insert into all_lines
with numbers as (
    select cell, read_number(cell, $decimal) as number from number_cells
), days as (
    select date_text, shop_day(written_day, clock(date_text), $time_zone::varchar) as day
    from spellings join spelt_days using (spelling)
), orders as (
    -- Some exports give an order's status on its first line only.
    select order_id, min(status) as status, min(cancelled_at) as cancelled_at
    from staged
    where order_id is not null and coalesce(status, cancelled_at) is not null
    group by order_id
    having count(distinct status) <= 1
), typed as (
    select
        staged.rowid + 1 as row,
        staged.* exclude (rowid, day, quantity, amount, price, status, cancelled_at),
        coalesce(staged.day, days.day) as day,
        finite(coalesce(staged.quantity, quantities.number)) as quantity,
        finite(coalesce(staged.amount, amounts.number)) as amount,
        finite(coalesce(staged.price, prices.number)) as price,
        lower(coalesce(staged.status, orders.status)) as status,
        coalesce(staged.cancelled_at, if(staged.status is null, orders.cancelled_at, null))
            as cancelled_at
    from staged
    left join days using (date_text)
    left join numbers as quantities on quantities.cell = quantity_text
    left join numbers as amounts on amounts.cell = amount_text
    left join numbers as prices on prices.cell = price_text
    left join orders on orders.order_id = staged.order_id
)
select
    $file,
    row,
    customer_id(user_id),
    clean_id(coalesce(item_id, name)),
    if(isfinite(day), day, null),
    if(quantity_text is null, coalesce(quantity, 1), quantity),
    coalesce(amount, price * coalesce(quantity, 1)),
    name, category, department, brand,
    case
        when day is null then date_text
        when quantity is null then quantity_text
    end,
    case
        when date_text = $date_header or (day is null and coalesce(item_id, name) is null)
            then 'not a sale'
        when user_id is null then 'no customer'
        when cancelled_at is not null
            or status in ('cancelled', 'canceled', 'voided', 'void', 'failed') then 'cancelled'
        when quantity < 0 or (quantity is null and amount < 0)
            or status in ('refund', 'refunded', 'return', 'returned') then 'refund'
        when quantity = 0 then 'zero quantity'
    end
from typed
where coalesce(user_id, item_id, name, date_text) is not null or day is not null;
