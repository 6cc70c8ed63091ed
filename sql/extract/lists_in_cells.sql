-- A row if the item column holds lists. "Tea, green" is none, as "green" never comes first.
with cells as (
    select item_id as cell, any_value(quantity_text) as counts
    from (from staged where item_id is not null limit 20000)
    group by item_id
), entries as (
    select cell, separator, place, regexp_replace(trim(entry, ' []{}''"'), '^\d+ ?[x×X] ', '') as entry
    from (
        select cell, separator,
            unnest(string_split(cell, separator)) as entry,
            generate_subscripts(string_split(cell, separator), 1) as place
        from cells, unnest([',', ';', '|', ' + ', chr(10)]) as marks(separator)
    )
), split as (
    select
        separator,
        count(distinct cell) filter (place > 1) as lists,
        count(distinct cell) filter (place > 1 and cells_it_leads > (entry = first_entry)::integer) as likely_lists
    from (
        select
            *,
            count(*) filter (place = 1) over (partition by separator, entry) as cells_it_leads,
            arg_min(entry, place) over (partition by separator, cell) as first_entry
        from entries
    )
    group by separator
), whole as (
    select
        count(*) as cells,
        avg(regexp_full_match(cell, '(?s)\[[^\]]*\]|\[\{.*\}\]|\{.*\}')::integer) > 0.5 as is_certain,
        count(*) filter (regexp_matches(cell, '^\d+ ?[x×X] \D.*[,;|+\n] ?\d+ ?[x×X] \D')) as counted_lists,
        max(cell) as example,
        coalesce(bool_or(regexp_matches(counts, '^[\[{]|\d([;|]|, )\d')), false) as has_quantities
    from cells
)
select separator, is_certain, example, has_quantities
from split, whole
where is_certain or (lists >= cells / 10 and greatest(likely_lists, counted_lists) >= greatest(lists / 2, 1))
order by likely_lists desc, lists desc, separator = ',' desc
limit 1;
