-- The lines in their own order, each with the facts of its order. The names in braces are filled
-- with columns by position.
with lines as (
    select * replace (order_key(its_key) as its_key)
    from (select *, {key} as its_key, row_number() over () as its_place from {lines})
), orders as (
    from (select *, order_key(number) as key from ({orders}))
    qualify row_number() over (partition by key order by written desc) = 1
)
select lines.* exclude (its_key, its_place), {facts}
from lines left join orders on orders.key = its_key
order by its_place
