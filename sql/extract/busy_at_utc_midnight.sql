-- A row if the file's times are in UTC, and clearly more of them than a 24th lie in the day's last
-- hour. A shop whose own midnight is near that of UTC is quiet then.
with times as (
    select clock(date_text) as t
    from (select date_text from spellings order by hash(date_text) limit 10000)
)
select count(*) filter (hour_of(t) = 23) as late, count(*) / 24 as even
from times
where has_zone(t) and offset_minutes(t) = 0
having late > even + 3 * sqrt(even) + 5;
