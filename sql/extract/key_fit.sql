-- How well one column of the lines and one of the orders would join them.
with line_keys as (
    select order_key(number) as key from line_numbers
), order_keys as (
    select order_key(number) as key, part, facts from order_numbers
)
select
    (
        select coalesce(avg((key in (select key from order_keys where key is not null))::integer), 0)
        from line_keys
        where key is not null
    ) as share,
    not exists (
        select key from order_keys where key is not null group by key, part having min(facts) <> max(facts)
    ) as is_unique;
