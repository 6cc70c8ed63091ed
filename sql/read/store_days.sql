-- Rows without a store count as one more, unless none has any.
select dense_rank() over (order by store) as store, day - date '1970-01-01' as day, count(distinct user_id) as baskets
from all_lines
where left_out is null and day >= $first_day and exists (from all_lines where store is not null)
group by all_lines.store, all_lines.day
order by 1, 2;
