-- The kept lines are never changed by what other lines or the settings say of them. That goes into
-- these tables each night, and the view `settled` applies it.
create table corrections (row bigint, left_out varchar, quantity double, amount double);
create table ignored_products (product integer);
create table guests (customer integer);
create table planned_day as select 'infinity'::date as as_of;

create view settled as
select
    line.* exclude (quantity, amount, left_out),
    coalesce(fix.quantity, line.quantity) as quantity,
    coalesce(fix.amount, line.amount) as amount,
    coalesce(fix.left_out, line.left_out, case
        when product in (from ignored_products) then 'ignored item'
        when day >= (from planned_day) then 'on or after as_of'
        when customer in (from guests) then 'no customer'
    end) as left_out
from kept.lines as line left join corrections as fix using (row);

create view whole_lines as
from settled
where left_out is null and product is not null and day is not null and quantity is not null;

create table products as from kept.products;

-- A later file has a higher place, also among the parts of one export.
create temp table files as
select file, export, row_number() over (order by export, written, part, file) as place from aged_files;
