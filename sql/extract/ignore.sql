-- Lines such as postage, by id or by name, with * for any text.
insert into ignored_items
select distinct item_id
from (select item_id, name from all_lines union select item_id, name from item_lines),
    unnest($patterns::varchar[]) as ignored(pattern)
where item_id is not null and (lower(item_id) glob pattern or lower(name) glob pattern);

update all_lines set left_out = 'ignored item' where left_out is null and item_id in (from ignored_items);
