-- How two columns go together. The fields of `choosing.Pair` say what each figure is.
select
    count(distinct value) filter (value <> '0') as ours,
    count(distinct lower(other)) filter (value <> '0') as theirs,
    count(distinct (value, lower(other))) filter (value <> '0') as pairs,
    count(*) filter (lower(value) <> lower(other)) as differing,
    count(distinct lower(other)) filter (value = '0') as behind_zero
from (
    select value, other from candidate
    where said(value) is not null and said(other) is not null and value <> $header
    limit $most
);
