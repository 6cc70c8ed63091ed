-- Where two exports hold the same line (customer, day, item and order), the newer one's counts.
-- Without an order on both, the time and the store tell two visits apart, where both have them.
-- A return is another line than its sale.
create temp view shared_lines as
select
    row, export, customer, day, item_id, order_id, store, minute,
    quantity < 0 or coalesce(amount < 0, false) as is_return
from kept.lines join files using (file) join products using (product)
where customer is not null
    and coalesce(left_out, '') not in ('not a sale', 'part of another line')
    and day in (from shared_days);

insert into corrections (row, left_out)
select distinct old.row, 'replaced by a newer file'
from shared_lines as old
-- Not a semi join, for which DuckDB would compare every pair of rows.
join (
    select customer, day, item_id, is_return, order_id, store, minute, max(export) as export
    from shared_lines
    group by all
) as new using (customer, day, item_id, is_return)
where old.export < new.export and coalesce(
    old.order_id = new.order_id,
    coalesce(old.store = new.store, true) and coalesce(old.minute = new.minute, true)
);
