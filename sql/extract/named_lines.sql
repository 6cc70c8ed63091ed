-- Many systems give guests the id 0.
select count(unless_zero(value)) as lines from candidate where value <> $header;
