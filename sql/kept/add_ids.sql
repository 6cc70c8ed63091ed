-- The names in braces are filled with the columns that describe an item.
insert into kept.customers
select (select coalesce(max(customer), -1) from kept.customers) + row_number() over (order by user_id), user_id
from (select distinct user_id from all_lines where user_id is not null)
anti join kept.customers using (user_id);

insert into kept.products by name
select (select coalesce(max(product), -1) from kept.products) + row_number() over () as product, line.*
from (select distinct item_id{facts} from all_lines where item_id is not null) as line
anti join kept.products as known on line.item_id = known.item_id{alike};

select coalesce(min(row), 0) as first, coalesce(max(row) + 1, 0) as end from all_lines;
