select min(label) as label, count(distinct item_id) as items
from (
    select item_id, unnest([category, department]) as label
    from (
        select item_id, category, department from item_lines
        union select item_id, category, department from sold_labels
    )
)
where label is not null
group by lower(label);
