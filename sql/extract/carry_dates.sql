-- A row without a date continues the nearest order of its number, or with none, the row above.
-- So does a row with that day and neither number nor customer, where no order repeats its number.
insert into continued
with numbers as (
    select $is_numbered and count(order_id) <= 1.01 * count(distinct (order_id, day)) filter (order_id is not null)
        and count(order_id) > 0 as stand_once
    from new_lines
), lines as (
    select new_lines.*, if(
        (day is not null or unreadable is not null)
            and not (stand_once and order_id is null and user_id is null and unreadable is null),
        row, null
    ) as own_head
    from new_lines, numbers
), led as (
    select
        row, export, user_id, item_id, order_id, day, minute, own_head, left_out,
        if(
            order_id is null,
            last_value(own_head ignore nulls) over (partition by export order by row),
            coalesce(
                last_value(own_head ignore nulls) over (partition by order_id order by row),
                first_value(own_head ignore nulls) over (partition by order_id order by row desc)
            )
        ) as head,
        own_head is not null and user_id is not null
            and (user_id, day, order_id) is not distinct from lag((user_id, day, order_id)) over (order by row)
            as repeats_the_row_above
    from lines
), habit as (
    -- In an export that repeats an order's facts on each line, a row without any is just broken.
    select count(*) filter (own_head is null and left_out is distinct from 'not a sale')
        >= count(*) filter (repeats_the_row_above)
        as is_grouped
    from led
)
select led.row, head
from led join lines as heads on heads.row = head, habit
where led.own_head is null and led.left_out is distinct from 'not a sale' and if(
    led.order_id is null,
    is_grouped and led.user_id is null
        and lower(led.item_id) is distinct from lower(heads.item_id || ' total')  -- a spreadsheet's subtotal
        and (led.day is null or (led.day = heads.day and led.minute is not distinct from heads.minute)),
    led.user_id is null or led.user_id = heads.user_id
);

update all_lines set
    user_id = heads.user_id, phone = heads.phone, day = heads.day, minute = heads.minute,
    left_out = if(heads.user_id is null, all_lines.left_out, nullif(all_lines.left_out, 'no customer')),
    order_id = heads.order_id, store = coalesce(all_lines.store, heads.store),
    unreadable = coalesce(all_lines.unreadable, if(heads.day is null, heads.unreadable, null))
from continued join new_lines as heads on heads.row = head
where all_lines.row = continued.row;

update all_lines set left_out = 'not a sale'
where item_id is null and row in (select head from continued);
