-- Gives each row of a grouped report the heading above it. A row with a label and a sum is a total,
-- and ends its group. The names in braces are filled with columns by position.
with lines as (
    select
        *, #1 as its_part, row_number() over () as its_place,
        if({day} is null, coalesce({label}), null) as its_label, {amount} is null as is_heading
    from {report}
)
select
    * exclude (its_part, its_place, its_label, is_heading),
    nullif(
        last_value(if(its_label is null, null, if(is_heading, its_label, '')) ignore nulls)
            over (partition by its_part order by its_place),
        ''
    )
from lines
order by its_place
