create temp table returns as
select row, customer, day, item_id, quantity, amount, left_out
from kept.lines anti join corrections using (row) left join products using (product)
where (quantity < 0 or amount < 0) and coalesce(left_out, 'refund') in ('refund', 'cancelled');

from returns limit 1;
