-- Rows without a store count as one more, unless none has any.
select dense_rank() over (order by store) as store, day - date '1970-01-01' as day, count(distinct customer) as baskets
from settled
where left_out is null and day >= $first_day and $has_stores
group by settled.store, settled.day
order by 1, 2;
