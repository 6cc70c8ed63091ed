with named as (
    select 'blocked_items' as rule, true as is_item, unnest($items::varchar[]) as label
    union select 'blocked_categories', false, unnest($categories::varchar[])
    union select 'exclusions', item_id is not null, coalesce(item_id, category) from exclusion_lines
    where list = $list
), known as (
    select true as is_item, item_id as label from items
    union select true, item_id from item_numbers
    union select false, lower(unnest([category, department])) from items
)
select rule, label
from named anti join known
    on known.is_item = named.is_item and known.label = if(named.is_item, named.label, lower(named.label))
order by rule, label
limit 10;
