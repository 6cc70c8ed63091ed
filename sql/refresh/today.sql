create temp table today as
select distinct user_id, item_id
from whole_lines join kept.customers using (customer) join products using (product)
where day = $day
order by user_id, item_id;

select count(*) as rows from settled where left_out = 'on or after as_of';
