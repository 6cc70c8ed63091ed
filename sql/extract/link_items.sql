-- Deleted products can all have the id 0.
update all_lines set item_id = clean_id(name), stands_for = 2
where item_id = '0' and name is not null
    and (select count(distinct name) > 1 from all_lines where item_id = '0');

-- A line from before its product had an id gets that id, if its listing has come with only one.
update all_lines set item_id = known.item_id, stands_for = null
from (
    select listing_id, variant, min(item_id) as item_id
    from all_lines
    where stands_for is null and listing_id in (select listing_id from all_lines where stands_for = 1)
    group by all
    having min(item_id) = max(item_id)
) as known
where stands_for = 1 and all_lines.listing_id = known.listing_id
    and all_lines.variant is not distinct from known.variant;

-- The same by its name.
update all_lines set item_id = known.item_id, stands_for = null
from (
    select name, variant, min(item_id) as item_id
    from all_lines
    where stands_for is distinct from 2 and left_out is distinct from 'not a sale'
        and name in (select name from all_lines where stands_for = 2)
    group by all
    having min(item_id) = max(item_id)
) as known
where stands_for = 2 and all_lines.name = known.name
    and all_lines.variant is not distinct from known.variant;
