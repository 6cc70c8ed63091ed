-- Where files overlap, the newest has the whole truth about a customer's day.
update all_lines set left_out = 'replaced by a newer file'
from (
    select user_id, day, max(file) as file
    from all_lines
    where (select max(file) from all_lines) > 0
    group by user_id, day
) as newest
where left_out is null
    and (all_lines.user_id, all_lines.day) = (newest.user_id, newest.day)
    and all_lines.file < newest.file;

update all_lines set left_out = 'on or after as_of' where left_out is null and day >= $as_of;

-- The rows that claim to be purchases. The suites check these.
create table lines as
select user_id, item_id, day, quantity, amount, unreadable from all_lines where left_out is null;

-- A basket is the distinct items that one customer bought on one day. Decimal sums do not depend
-- on the order of the rows, so the same data gives the same plans.
create table purchases as
select
    user_id, day, item_id,
    sum(try_cast(quantity as decimal(18, 6)))::double as quantity,
    sum(try_cast(amount as decimal(18, 4))) filter (amount > 0)::double
        / nullif(sum(try_cast(quantity as decimal(18, 6))) filter (amount > 0), 0)::double as price
from lines
where item_id is not null and day is not null and quantity is not null
group by user_id, day, item_id;

create table left_out as
select left_out as why, count(*) as rows, min(file) as file, arg_min(row, (file, row)) as row
from all_lines
where left_out is not null
group by left_out;
