-- How two columns go together. The fields of `values.Pair` say what each figure is.
select
    count(*) as lines,
    count(distinct value) as ours,
    count(distinct other) as theirs,
    count(distinct (value, other)) as pairs,
    count(*) filter (value <> other) as differing
from (
    select lower(value) as value, lower(other) as other
    from candidate
    where unless_zero(value) is not null and unless_zero(other) is not null and value <> $header
        and row < $end
);
