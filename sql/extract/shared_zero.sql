-- Many web shops give guests the id 0. It is theirs if it comes with more people than any other id.
insert into known_stand_ins
with people as (
    select value, count(distinct lower(other)) as people
    from candidate
    where exists (from candidate where value = '0')
    group by value
)
select value from people
where value = '0' and people > (select coalesce(max(people), 1) from people where value <> '0');
