select user_id, day, item_id, rtrim(rtrim(printf('%.6f', quantity), '0'), '.') as quantity
from purchases
order by user_id, day, item_id;
