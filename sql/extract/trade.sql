-- One row on the state of trade, for the suite of the same name.
create table trade as
with days as (
    select day, count(*) as baskets, day - lag(day) over (order by day) - 1 as closure
    from baskets
    group by day
), last as (
    select max(day) as day, arg_max(baskets, day) as baskets from days
), listed as (
    select item from item_numbers semi join item_lines using (item_id)
), usual as (
    select median(baskets) as baskets from (from days order by day desc limit $usual_days)
)
select
    round(last.baskets / usual.baskets, 2) as last_day_over_usual,
    (select greatest(max(closure), 2) from days where day > last.day - 400) as longest_closure,
    round(coalesce((select count(*) from numbered_purchases) / $published_rows::bigint, 1), 2) as history_over_published,
    (
        select round(coalesce(avg((item_id not in (select item_id from dropped_items))::integer), 1), 2)
        from published_items join item_numbers using (item_id)
        where coalesce(category, department) is not null
            and item in (select item from numbered_purchases where day > last.day - 28)
    ) as item_file_over_published,
    (select count(*) from all_lines where day > $today + 2)
        as future_rows,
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
from last, usual;
