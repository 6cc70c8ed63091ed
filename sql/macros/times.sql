-- Splits a date's text into its day, which Python reads, and its clock, which DuckDB reads.

-- A time of day, with what may follow it: AM or PM, a zone's name, an offset.
create or replace temp macro clock_pattern() as
    '(?i)(?:^|[T\s,_]+)(\d{1,2}:\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?'
    || '\s*(?:(z|utc|gmt)|[a-z]{1,3}[sd]?t\b)?\s*(?:([-+])([01]?\d):?([0-5]\d)?)?(?:\s*\(.*\))?';

-- Seconds since 1970, or their thousandths and so on, become a time in UTC.
create or replace temp macro spelt_out(cell) as
    case
        when regexp_full_match(cell, '\d{9,10}(\.\d+)?') then to_timestamp(cell::double)::varchar
        when regexp_full_match(cell, '1\d{9}(\d{3}){1,3}') then to_timestamp(cell[:10]::double)::varchar
        when regexp_full_match(cell, '\d{5}[.,]\d+') then cell[:5]
        when regexp_full_match(cell, '\d{8}T?\d{6}Z?') then
            regexp_replace(cell, '(\d{8})T?(\d\d)(\d\d)\d\d', '\1 \2:\3')
        else cell
    end;

create or replace temp macro utc_text(instant) as strftime(make_timestamp(epoch_us(instant)), '%Y-%m-%d %H:%MZ');

create or replace temp macro clock_of(text) as
    regexp_extract(text, clock_pattern(), ['time', 'half', 'utc', 'sign', 'hours', 'minutes']);

create or replace temp macro time_of(clock) as
    coalesce(try_strptime(clock.time || clock.half || 'm', '%I:%M%p')::time, try_cast(clock.time as time));

-- Null if the clock does not say which zone it is in.
create or replace temp macro offset_of(clock) as
    case
        when clock.sign <> '' then
            (clock.sign || '1')::integer * (clock.hours || ':' || lpad(clock.minutes, 2, '0') || ':00')::interval
        when clock.utc <> '' then interval 0 minutes
    end;

-- Midnight is what many systems write for no time at all.
create or replace temp macro minute_of(moment) as nullif(60 * hour(moment) + minute(moment), 0)::smallint;

-- Of a time of cancellation, it only matters whether there is one.
create or replace temp macro whether_set(cell) as
    if(regexp_full_match(said(cell), '(?i)false|no?|nat|0|(0000|0001|1900|1970)\D.*') is false, '(any time)', null);

create or replace temp macro flag_of(cell) as
    if(regexp_matches(cell, '\d[-./]\w+[-./]\d'), whether_set(cell), said(cell));
