select
    count(*) as purchases,
    count(distinct user_id) as customers,
    count(distinct item_id) as items,
    min(day) as first_day,
    max(day) as last_day,
    (select count(*) from all_lines) as rows_read,
    (select coalesce(histogram(left_out), map {}) from all_lines) as left_out
from purchases;
