-- Ids become their places in byte order, since numbers group, sort and store far faster than text.
create table customer_numbers as
select user_id, row_number() over (order by user_id)::integer - 1 as customer
from customer_lines
order by customer;

create table item_numbers as
select item_id, row_number() over (order by item_id)::integer - 1 as item
from (select distinct item_id from whole_lines)
order by item;

create table numbered_lines as
select customer, item, day, quantity, amount
from whole_lines join customer_numbers using (user_id) join item_numbers using (item_id);

create table broken_lines as
select user_id, item_id, day, quantity, amount, unreadable, row
from all_lines
where left_out is null and (item_id is null or day is null or quantity is null);

-- The rows that claim to be purchases. The suites check these.
create view lines as
select user_id, item_id, day, quantity, amount, null::varchar as unreadable
from numbered_lines join customer_numbers using (customer) join item_numbers using (item)
union all select * exclude (row) from broken_lines;

create table numbered_purchases (
    customer integer, day date, item integer, quantity double, price double
);

create view purchases as
select user_id, day, item_id, quantity, price
from numbered_purchases join customer_numbers using (customer) join item_numbers using (item);

create table left_out as
select left_out as why, count(*) as rows, min(row) as row
from all_lines
where left_out is not null
group by left_out;

select
    count(*) as lines,
    (select count(*) from customer_numbers) as customers,
    (select coalesce(sum(rows), 0) from left_out where why = 'no customer') as guests
from numbered_lines;
