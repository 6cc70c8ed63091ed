-- Far enough back for any comparison of the latest days.
select dense_rank() over (order by store) as store, day - date '1970-01-01' as day, count(distinct user_id) as baskets
from all_lines
where store is not null and left_out is null and day >= $first_day
group by all_lines.store, all_lines.day
order by 1, 2;
