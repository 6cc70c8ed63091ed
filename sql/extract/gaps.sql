create or replace temp table continued (row bigint, head bigint);

select
    count(*) filter (day is null and unreadable is null) as dateless,
    count(*) filter (day is not null and user_id is null and order_id is not null) as nameless,
    count(*) filter (day is not null and user_id is null and order_id is null) as unnumbered
from new_lines
where (day is null or user_id is null) and left_out is distinct from 'not a sale';
