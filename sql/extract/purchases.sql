create table numbered_purchases (customer integer, day date, item integer, quantity double, price double);

create view purchases as
select user_id, day, item_id, quantity, price
from numbered_purchases as purchase
join customer_numbers on number = purchase.customer
join item_numbers using (item);
