-- The items whose stock the item file states. In a file that marks only the unavailable, a blank is yes.
select item_id, coalesce(items.available, true) as available
from items semi join item_lines using (item_id)
where items.available is not null or (select not bool_or(available) from items);
