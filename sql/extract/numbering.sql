create temp table tallies as
select
    left_out, product, day is null or quantity is null or product is null as is_broken,
    count(*) as rows, min(row) as row, min(day) as first_day, max(day) as last_day
from settled
group by all;

create table left_out as
select left_out as why, sum(rows)::bigint as rows, min(row) as row
from tallies
where left_out is not null
group by left_out;

-- Rows that claim to be purchases, and how many of them lack something.
create table line_counts as
select
    coalesce(sum(rows) filter (not is_broken), 0)::bigint as whole,
    coalesce(sum(rows) filter (is_broken), 0)::bigint as broken,
    min(row) filter (is_broken) as broken_row
from tallies
where left_out is null;

-- A history knows ids by their places in byte order.
create table customer_numbers as
select user_id, customer, row_number() over (order by user_id)::integer - 1 as number, lines
from customer_lines
order by number;

create table item_numbers as
select item_id, row_number() over (order by item_id)::integer - 1 as item, sum(lines)::bigint as lines
from (
    select item_id, rows as lines from tallies join products using (product) where left_out is null and not is_broken
    union all select item_id, 0 from item_lines
)
group by item_id
order by item;

create table product_items as select product, item from products join item_numbers using (item_id);

-- The suites check these.
create view lines as
select user_id, item_id, day, quantity, amount, unreadable
from settled left join kept.customers using (customer) left join products using (product)
where left_out is null;

select whole as lines, (select coalesce(sum(rows), 0) from left_out where why = 'no customer') as guests
from line_counts;
