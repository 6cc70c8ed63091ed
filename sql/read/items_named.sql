-- Every word must be in the name, whatever its case and accents.
select item_id, name, category, count(*) over () as matches
from items
where item_id <> $item_id and list_bool_and([
    contains(strip_accents(lower(name)), strip_accents(lower(word))) for word in $words::varchar[]
])
order by why_not_planned is not null, length(name), name, item_id
limit $most;
