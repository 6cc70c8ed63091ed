-- In the order in which they were added: by customer, day and item.
select
    customer, (day - date '1970-01-01')::integer as day, item,
    coalesce(quantity, 1)::float as quantity, coalesce(try_cast(price as float), 0) as price
from numbered_purchases;
