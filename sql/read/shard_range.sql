select coalesce(min(customer), 0) as lowest, coalesce(max(customer), -1) as highest
from customer_numbers
where number >= $first and number < $end and customer < $later;
