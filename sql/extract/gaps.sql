create or replace temp table continued (row bigint, head bigint);

select
    exists (from new_lines where day is null and unreadable is null and left_out is distinct from 'not a sale')
        as dateless,
    $is_numbered and exists (from new_lines where order_id is null and left_out = 'no customer') as unnumbered,
    $is_numbered and exists (from new_lines where user_id is null and order_id is not null) as nameless;
