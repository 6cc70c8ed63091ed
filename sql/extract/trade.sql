-- One row on the state of trade, for the suite of the same name. Most of it is from int2ba/ingest/checks/.
create table trade as
select
    *,
    (select count(*) from kept.lines where day > $today + 2) as future_rows,
    (
        select count(*) - count(distinct (kind, lower(id)))
        from (
            select 1 as kind, user_id as id from customer_numbers
            union all select 2, item_id from item_numbers where lines > 0
        )
    ) as ids_alike_but_for_case,
    (
        select round(coalesce(sum(if(item_id in (select item_id from item_lines), lines, 0)) / nullif(sum(lines), 0), 1), 2)
        from item_numbers
        where exists (from item_lines)
    ) as share_in_item_file
from measured_trade;
