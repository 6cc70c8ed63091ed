-- How the values of one column behave. The fields of `values.Profile` say what each figure is.
with lines as materialized (
    select value, order_key(order_id) as order_id, moment::date as day
    from candidate
    where row < $end and said(value) is not null and value <> $header
), visits as (
    select value, day, count(*) as lines, count(distinct order_id) as orders from lines group by all
), of_a_value as (
    select value, sum(lines) as lines, count(day) as days, avg(orders) as orders from visits group by value
), orders as (
    select min(number) as first, max(number) as last, count(distinct number) as numbers
    from (select order_id, day, try_cast(value as usmallint) as number from lines where order_id is not null)
    where (select count(*) <= 1000 from of_a_value)
    group by order_id, day
)
select
    coalesce(sum(lines), 0) as lines,
    count(*) as "values",
    count(*) filter (days > 1) as recurring,
    (select count(distinct day) from visits) as days,
    coalesce(median(days), 0) as days_of_a_value,
    coalesce(median(orders), 0) as orders_a_day,
    (
        -- Lines count from 0, from 1, or in tens.
        select if(
            avg(coalesce(first in (0, 1, 10) and last - first = greatest(first, 1) * (numbers - 1), false)::integer) >= 0.9
                and max(numbers) > 1,
            count(*), 0
        )
        from orders
    ) as counting_orders
from of_a_value;
