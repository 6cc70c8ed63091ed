select
    count(*) as purchases,
    (select count(*) from customer_numbers) as customers,
    (select count(*) from item_numbers) as items,
    min(day) as first_day,
    max(day) as last_day,
    (select count(*) from all_lines) as rows_read,
    (select coalesce(map(list(why order by why), list(rows order by why)), map {}) from left_out)
        as left_out
from numbered_purchases;
