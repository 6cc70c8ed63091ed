-- Ids that a column of names or addresses shows to be no one customer's: a 0 that comes with more
-- people than any other id does, and an account such as "Walk-in customer".
insert into known_stand_ins
with people as (
    select value, count(distinct lower(other)) as people
    from candidate
    where exists (from candidate where value = '0')
    group by value
), accounts as (
    select value
    from (select value, min(other) as name from candidate where $are_names group by value having name = max(other))
    where is_guests_name(name) and regexp_matches(said(name), '\pL')
)
select value from people
where value = '0' and people > (select coalesce(max(people), 1) from people where value <> '0')
-- Where many are called "Guest", each is someone who gave no name.
union select value from accounts where (select count(*) <= 3 from accounts);
