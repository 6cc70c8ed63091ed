-- One row on the state of trade, for the suite of the same name. Most of it is from int2ba/ingest/checks/.
create table trade as
with listed as (
    select item from item_numbers semi join item_lines using (item_id)
)
select
    *,
    (select count(*) from all_lines where day > $today + 2) as future_rows,
    (
        select count(*) - count(distinct (kind, lower(id)))
        from (
            select 1 as kind, user_id as id from customer_numbers
            union all select 2, item_id from item_numbers
        )
    ) as ids_alike_but_for_case,
    (
        select round(coalesce(avg((item in (from listed))::integer), 1), 2)
        from numbered_purchases
        where exists (from item_lines)
    ) as share_in_item_file
from measured_trade;
