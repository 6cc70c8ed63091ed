create temp table baskets as
select customer, day, count(*)::integer as items from numbered_purchases group by customer, day;

-- The largest.
select day, items from baskets order by items desc limit 1;
