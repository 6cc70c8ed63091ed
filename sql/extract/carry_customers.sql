-- Tills reuse receipt numbers, so a guest's row must not get a stranger's name. A row takes the
-- customer of its order's summary row, or of the first row if nothing else comes between the two.
create or replace temp table named_above as
with lines as (
    select
        *,
        item_id is null or left_out is not distinct from 'not a sale' as is_summary,
        dense_rank() over (order by row) - row_number() over (partition by order_id, day order by row) as run
    from new_lines
    where day is not null
), led as (
    select *, coalesce(
        last_value(if(user_id is not null or (is_summary and store is not null), row, null) ignore nulls)
            over (partition by order_id, day order by row),
        first_value(if(user_id is not null and is_summary, row, null) ignore nulls)
            over (partition by order_id, day order by row desc)
    ) as head
    from lines
    where order_id is not null
)
select led.row, head, heads.user_id, heads.phone
from led join lines as heads on heads.row = head
where led.user_id is null and (heads.user_id = heads.phone or not $only_phones)
    and (heads.run = led.run or (heads.is_summary and led.minute is not distinct from heads.minute))
    and coalesce(led.store = heads.store, true)
    and coalesce(abs(led.minute - heads.minute) <= 30, true);

update all_lines set
    user_id = above.user_id, phone = above.phone,
    left_out = if(above.user_id is null, left_out, nullif(left_out, 'no customer'))
from named_above as above
where all_lines.row = above.row;

update all_lines set left_out = 'not a sale'
where item_id is null and row in (select head from named_above);
