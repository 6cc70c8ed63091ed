-- What sets an intention apart: the groups whose sales it holds far more of than its overall share.
create table intentions as
with sold as (
    from item_intentions where intention > 0
), overall as (
    select intention, sum(share::double) / (select sum(share::double) + 1e-12 from sold) as share
    from sold
    group by intention
), groups as (
    select kind, label, intention, sum(share::double) as own, sum(own) over (partition by kind, label) as total
    from (
        select 'category' as kind, category as label, intention, share from sold
        union all select 'department', department, intention, share from sold
        union all select 'item', coalesce(name, item_id), intention, share from sold
    )
    where label is not null and share > 0
    group by kind, label, intention
), telling as (
    select intention, kind, label, round(own * ln(own / total / overall.share + 0.01), 9) as weight
    from groups join overall using (intention)
), described as (
    select
        intention::integer as intention,
        round(share, 4) as share_of_purchases,
        list(label order by weight desc, label) filter (kind = 'department' and weight > 0)[:5] as departments,
        list(label order by weight desc, label) filter (kind = 'category' and weight > 0)[:10] as categories,
        list(label order by weight desc, label) filter (kind = 'item')[:10] as items
    from overall left join telling using (intention)
    group by intention, share
)
select
    *,
    coalesce(
        ($names::varchar[])[list_position($numbers::integer[], intention)],
        array_to_string(coalesce(departments, categories, items)[:3], ', '),
        'Intention ' || intention
    ) as name
from described
order by intention;
