-- The items whose stock the item file states. In a column that marks only the unavailable, a blank
-- is yes. One that is all blank is such a column, unless it said yes to some in the published run.
select item_id, coalesce(items.available, true) as available
from items semi join (from item_lines where has_stock) using (item_id)
where items.available is not null or not coalesce((select bool_or(available) from items), $said_yes);
