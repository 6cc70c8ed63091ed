select
    * exclude (entry, count),
    regexp_replace(trim(entry), {count}, '') as item_id,
    coalesce(count, nullif(regexp_extract(regexp_extract(trim(entry), {count}), '\d+'), '')) as quantity
from (
    select * exclude ({replaced}), unnest({entries}) as entry, unnest({counts}) as count
    from {source}
);
