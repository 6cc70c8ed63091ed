update all_lines set left_out = 'on or after as_of' where left_out is null and day >= $as_of;

create temp view whole_lines as
from all_lines
where left_out is null and item_id is not null and day is not null and quantity is not null;

create temp table customer_lines as select user_id, count(*) as lines from whole_lines group by user_id;
