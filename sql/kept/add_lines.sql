-- The names in braces are filled as in add_ids.sql, and with the lines' order.
insert into kept.lines
select file, row, customer, product, day, quantity, amount, order_id, store, minute, unreadable, left_out
from all_lines as line
left join kept.customers using (user_id)
left join kept.products as known on line.item_id = known.item_id{alike}
where row >= $first and row < $end
{order};
