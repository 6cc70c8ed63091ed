select
    (select count(*) from customer_numbers) as customers,
    (select count(*) from item_numbers where lines > 0) as items,
    min(first_day) as first_day,
    max(last_day) as last_day,
    (select coalesce(sum(rows), 0) from tallies) as rows_read,
    (select coalesce(map(list(why order by why), list(rows order by why)), map {}) from left_out)
        as left_out
from tallies
where left_out is null and not is_broken;
