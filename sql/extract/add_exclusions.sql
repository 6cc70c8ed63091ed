insert into exclusion_lines
select customer_id(user_id), clean_id(item_id), coalesce(category, department), $list
from staged
where user_id is not null and coalesce(item_id, category, department) is not null;
