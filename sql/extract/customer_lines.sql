update planned_day set as_of = $as_of;

create temp table customer_lines as
select customer, user_id, lines
from (select customer, count(*) as lines from whole_lines group by customer) join kept.customers using (customer);

-- The busiest, and a sample of the others, whose pace may show a stand-in for guests.
create temp table watched as
with usual as (
    select median(lines) as lines, sum(lines) as total, count(*) as customers from customer_lines
)
select customer, user_id, own.lines / total as share,
    own.lines >= greatest(10 * usual.lines, 20, total / 10000) as is_busy
from customer_lines as own, usual
where is_busy or hash(user_id) % (customers // 1000 + 1) = 0;

delete from watched where not exists (from watched where is_busy);
