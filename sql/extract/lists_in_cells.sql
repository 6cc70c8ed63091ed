-- A row if the item column holds lists. "Tea, green" is none, as "green" never comes first.
with cells as (
    select item_id as cell, any_value(quantity_text) as counts
    from (from staged where item_id is not null limit 20000)
    group by item_id
), entries as (
    select
        *,
        count(*) filter (place = 1) over (partition by separator, entry) as cells_it_leads,
        arg_min(entry, place) over (partition by separator, cell) as first_entry
    from (
        select
            cell, separator,
            len(string_split(counts, separator)) = len(string_split(cell, separator)) as has_counts,
            trim(unnest(string_split(cell, separator))) as written,
            generate_subscripts(string_split(cell, separator), 1) as place,
            regexp_replace(written, $count, '') as entry
        from cells, unnest([',', ';', '|', ' + ', ' / ', chr(10)]) as marks(separator)
    )
), split as (
    select
        separator,
        count(*) filter (place = 2) as lists,
        count(distinct cell) filter (place > 1 and (
            $is_plural or written <> entry or cells_it_leads > (entry = first_entry)::integer
        )) as likely_lists,
        coalesce(bool_and(written <> entry) filter (place = 1), false) as are_counted,
        coalesce(bool_and(has_counts) filter (place = 2), false) as has_counts
    from entries
    group by separator
), whole as (
    select
        count(*) as cells,
        avg(regexp_full_match(cell, '(?s)\[[^\]]*\]|\[\{.*\}\]|\{.*\}')::integer) > 0.5 as in_brackets,
        arg_max(cell, length(cell)) as example
    from cells
)
select separator, in_brackets, are_counted, has_counts, example
from split, whole
where in_brackets or (lists >= cells / 10 and likely_lists >= greatest(lists / 2, 1))
order by likely_lists desc, lists desc, separator = ',' desc
limit 1;
