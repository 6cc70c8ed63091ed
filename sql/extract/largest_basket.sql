select day, count(*) as items from purchases group by user_id, day order by items desc limit 1;
