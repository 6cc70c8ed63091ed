-- Many systems give guests the id 0.
select part, day::varchar as day, count(unless_zero(value)) as lines from candidate where value <> $header group by all;
