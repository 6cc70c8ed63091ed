-- Deleted products can all have the id 0.
update products set item_id = clean_id(name), stands_for = 2
where item_id = '0' and name is not null
    and (select count(distinct name) > 1 from products where item_id = '0');

-- A line from before its product had an id gets that id, if its listing has come with only one.
update products set item_id = known.item_id, stands_for = null
from (
    select listing_id, variant, min(item_id) as item_id
    from products
    where stands_for is null and listing_id in (select listing_id from products where stands_for = 1)
    group by all
    having min(item_id) = max(item_id)
) as known
where stands_for = 1 and products.listing_id = known.listing_id
    and products.variant is not distinct from known.variant;

-- The same by its name.
update products set item_id = known.item_id, stands_for = null
from (
    select name, variant, min(item_id) as item_id
    from products
    where stands_for is distinct from 2 and product in (
            select distinct product from kept.lines
            where left_out is distinct from 'not a sale' and exists (from products where stands_for = 2)
        )
        and name in (select name from products where stands_for = 2)
    group by all
    having min(item_id) = max(item_id)
) as known
where stands_for = 2 and products.name = known.name
    and products.variant is not distinct from known.variant;
