-- An order is one customer's rows on one day under one number, so a void cannot reach a stranger
-- whose receipt has the same number. Without numbers, it is a row and those that continue it.
create or replace temp view order_lines as
select
    row, coalesce(continued.head, row) as head, export, cell, user_id, new_lines.day, store,
    coalesce(new_lines.order_id, hash(coalesce(continued.head, row))) as "order"
from new_lines join status_cells using (row) left join continued using (row);

-- Whether a blank means "as above" or "nothing to say of this line" shows in the whole column.
create or replace temp table carried as
with orders as (
    select
        "order", user_id, day, export,
        count(cell) as stated, count(distinct cell) as statuses,
        min(head) = min(row) filter (cell is not null) as leads,
        arg_min(cell, row) filter (cell is not null) as cell,
        arg_min(store, row) filter (cell is not null) as store
    from order_lines
    where day is not null
    group by all
), habit as (
    select
        avg((leads is true)::integer) >= 0.9 and bool_or(cell not in (select cell from barring))
            as every_order_has_one,
        bool_and(stated <= 1 and leads is not false) as only_first_rows_have_one
    -- An order can be cut between two files.
    from (from orders qualify stated > 0 or sum(stated) over (partition by "order", user_id, day) = 0)
), reaching as (
    select
        "order", user_id, day, export, cell, store,
        statuses = 1 and ($reach = 'order, for certain' or (leads and (
            -- Goods are returned a line at a time.
            (every_order_has_one and ($reach = 'order' or cell not ilike '%return%'))
            or ($reach = 'order' and only_first_rows_have_one)
        ))) as reaches
    from orders, habit
    where stated > 0
)
select "order", user_id, day, arg_max(cell, export) as cell, arg_max(store, export) as store
from reaching
group by all
having arg_max(reaches, export);

update all_lines set
    quantity = if(meaning = 'reversal', -abs(quantity), quantity),
    left_out = if(meaning = 'reversal', 'refund', meaning)
from (
    select row, meaning
    from order_lines join carried using ("order", user_id, day) join barring on barring.cell = carried.cell
    where order_lines.cell is null and coalesce(order_lines.store = carried.store, true)
) as blanks
where all_lines.row = blanks.row and (left_out is null or meaning = 'not a sale');
