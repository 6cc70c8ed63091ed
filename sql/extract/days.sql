-- The day as written, unless the shop has a zone and the text says which zone it is in.
create or replace temp table clocks as
select
    clock, time_of(clock) as time,
    -- A bare midnight is a day that was given no time.
    coalesce(offset_of(clock), if($in_utc and time > time '00:00', interval 0 minutes, null)) as "offset"
from (select distinct clock from spellings);

create or replace temp table days as
with written as (
    select part, purchased_at_text, written_day + coalesce(time, time '00:00') as moment, "offset"
    from spellings join spelt_days using (part, spelling) join clocks using (clock)
), moved as (
    select moment, "offset", timezone($zone::varchar, timezone('UTC', moment - "offset")) + $offset as local
    from (select distinct moment, "offset" from written where $zone is not null and "offset" is not null)
)
select part, purchased_at_text, coalesce(local, moment) as moment
from written left join moved using (moment, "offset");

create or replace temp view dated as
select staged.*, coalesce(purchased_at, days.moment) as moment
from staged left join days using (part, purchased_at_text);

-- A row if the times are in UTC, and clearly more of them than a 24th lie in the day's last hour.
-- A shop whose own midnight is near that of UTC is quiet then.
with utc as (
    select time from spellings join clocks using (clock)
    where "offset" = interval 0 minutes
    order by hash(purchased_at_text) limit 10000
)
select count(*) filter (hour(time) = 23) as late, count(*) / 24 as even
from utc
having late > even + 3 * sqrt(even) + 5;
