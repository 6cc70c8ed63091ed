select
    * exclude (entry, count),
    regexp_replace(trim(entry, ' ''"'), '^\d+ ?[x×X] ', '') as item_id,
    coalesce(count, nullif(regexp_extract(entry, '^ *(\d+) ?[x×X] ', 1), ''), '1') as quantity
from (
    select
        * exclude ({replaced}),
        unnest(string_split(trim({items}::varchar, '[]{{}}'), {separator})) as entry,
        unnest(string_split(trim({counts}, '[]{{}}'), {separator})) as count
    from {source}
);
