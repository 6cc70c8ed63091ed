select count(*) as weeks, sum(due_expected) as expected, sum(due_bought) as bought, avg(due_precision) as precision
from (from accuracy where due_bought is not null order by day desc limit 28);
