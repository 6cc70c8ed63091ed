-- Lines such as postage, by id or by name, with * for any text.
insert into ignored_items
select distinct item_id
from (select item_id, name from products union select item_id, name from item_lines),
    unnest($patterns::varchar[]) as ignored(pattern)
where item_id is not null and (lower(item_id) glob pattern or lower(name) glob pattern);

insert into ignored_products select product from products semi join ignored_items using (item_id);
