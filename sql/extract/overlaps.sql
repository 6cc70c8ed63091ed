-- Where two exports hold the same line (customer, day, item and order), the newer one's counts.
-- Without an order on both, the time and the store tell two visits apart, where both have them.
-- A return is another line than its sale.
create temp view shared_lines as
select *, quantity < 0 or coalesce(amount < 0, false) as is_return
from all_lines
where user_id is not null
    and coalesce(left_out, '') not in ('not a sale', 'part of another line')
    and day in (select day from all_lines group by day having min(export) < max(export));

update all_lines set left_out = 'replaced by a newer file'
where row in (
    select old.row
    from shared_lines as old
    semi join (
        select user_id, day, item_id, is_return, order_id, store, minute, max(export) as export
        from shared_lines
        group by all
    ) as new
    on old.user_id = new.user_id and old.day = new.day and old.item_id = new.item_id
        and old.is_return = new.is_return and old.export < new.export
        and coalesce(
            old.order_id = new.order_id,
            coalesce(old.store = new.store, true) and coalesce(old.minute = new.minute, true)
        )
);
