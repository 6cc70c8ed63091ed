-- Where an order's customer stands on each of its lines, a blank is a guest.
select count(*) filter (named > customers) > count(*) filter (named = customers and lines > named) as names_every_line
from (
    select count(*) as lines, count(user_id) as named, count(distinct user_id) as customers
    from new_lines anti join continued using (row)
    where row < $end and order_id is not null
    group by order_id, day
    having named > 0
);
