-- How well one column of the lines and one of the orders would join them.
select
    (
        select coalesce(avg((key in (select key from order_keys where key is not null))::integer), 0)
        from line_keys
        where key is not null
    ) as share,
    not exists (
        select key from order_keys where key is not null group by key, part having min(facts) <> max(facts)
    ) as is_unique;
