-- How cells become ids, numbers and times.

create temp macro trimmed(cell) as
    trim(cell, ' ' || chr(9) || chr(10) || chr(160) || chr(8203) || chr(8239) || chr(65279));

-- NA and None are not among these: they can be ids. A long IN would become a join on every row.
create temp macro is_no_value(text) as
    strlen(text) < 5 and list_contains(['', 'NULL', 'null', '\N', '#N/A', 'NaN', 'nan'], text);

-- Drops padding, the ="007" that keeps zeros in a spreadsheet, and the words for "no value".
create temp macro tidy(cell) as
    case
        -- Nearly every cell is plainly tidy, which is far cheaper to see than to trim.
        when (cell between '0' and '<' or cell between 'A' and '{') and cell[-1] between '!' and '~'
            and not is_no_value(cell) then cell
        when is_no_value(trimmed(cell)) then null
        when cell like '="%"' then nullif(cell[3:-2], '')
        when cell like ' %"' and trimmed(cell) like '"%' then nullif(trimmed(cell)[2:-2], '')
        else trimmed(cell)
    end;

-- pandas turns whole-number ids into floats as soon as one is missing.
create temp macro float_id(number, exact_below) as
    case
        when isnan(number) then null
        when abs(number) >= exact_below then printf('%E', number)
        when number = trunc(number) then number::bigint::varchar
        else number::varchar
    end;

-- Warehouses keep whole numbers as decimals, and some write text as bytes.
create temp macro decimal_id(number) as regexp_replace(number, '\.0+$', '');

create temp macro bytes_as_text(bytes) as coalesce(try(decode(bytes)), bytes::varchar);

create temp macro clean_id(id) as nfc_normalize(id);

create temp macro customer_id(id) as clean_id(if(contains(id, '@') and id like '%_@_%._%', lower(id), id));

create temp macro is_bad_id(id, longest) as
    (strlen(id) > longest and length(id) > longest)
    or (id like '%E+%' and regexp_full_match(id, '\d([.,]\d+)?E\+\d\d+'));

create temp macro yes_or_no(cell) as
    case
        when lower(cell) in ('true', 't', 'yes', 'y', 'in stock', 'available', 'active') then true
        when lower(cell) in (
            'false', 'f', 'no', 'n', 'out of stock', 'sold out', 'unavailable', 'discontinued'
        ) then false
        else try_cast(cell as double) > 0
    end;

-- The digits and marks of a number, without its sign, currency or unit.
create temp macro digits(cell) as
    regexp_replace(
        regexp_extract(cell, '^[^\d.,#/]*?(?:[A-Za-z]+\.\s*)?([.,]?\d[\d.,\s''’\x{a0}\x{202f}]*(?:[eE][-+]?\d+)?)\D*$', 1),
        '[\s''’\x{a0}\x{202f}]', '', 'g'
    );

create temp macro decimal_mark(number) as
    case
        when not (contains(number, '.') or contains(number, ',')) then null
        when regexp_full_match(number, '[1-9]\d{0,2}[.,]\d{3}') then 'either'
        when regexp_full_match(number, '\d{1,3}(,\d{2,3})+,\d{3}') then '.'
        when regexp_full_match(number, '\d{1,3}(\.\d{3}){2,}') then ','
        else regexp_extract(number, '([.,])[^.,]*$', 1)
    end;

create temp macro read_number(cell, mark) as
    if(regexp_matches(cell, '^\D*[-−–(]|[-−]$'), -1, 1) * try_cast(
        if(
            if(mark = 'either', decimal_mark(digits(cell)), mark) = ',',
            replace(replace(digits(cell), '.', ''), ',', '.'),
            replace(digits(cell), ',', '')
        ) as double
    );

create temp macro finite(number) as if(isfinite(number), number, null);

-- A time of day, with what may follow it: AM or PM, a zone's name, an offset.
create temp macro clock_pattern() as
    '(?i)(?:^|[T\s,_]+)(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?'
    || '\s*(z|utc|gmt|[a-z]{1,3}[sd]?t\b)?\s*(?:([-+])(\d\d?):?(\d\d)?)?';

-- Seconds or milliseconds since 1970 become a time in UTC.
create temp macro spelt_out(cell) as
    case
        when regexp_full_match(cell, '\d{9,10}(\.\d+)?') then to_timestamp(cell::double)::varchar
        when regexp_full_match(cell, '1\d{12}') then to_timestamp(cell::double / 1000)::varchar
        when regexp_full_match(cell, '\d{5}[.,]\d+') then cell[:5]
        when regexp_full_match(cell, '\d{8}T?\d{6}Z?') then
            regexp_replace(cell, '(\d{8})T?(\d\d)(\d\d)\d\d', '\1 \2:\3')
        else cell
    end;

create temp macro day_text(cell) as trim(regexp_replace(spelt_out(cell), clock_pattern(), ' '));

create temp macro clock(cell) as
    regexp_extract(
        spelt_out(cell), clock_pattern(),
        ['hour', 'minute', 'half', 'zone', 'sign', 'offset_hours', 'offset_minutes']
    );

create temp macro whole(text) as coalesce(try_cast(text as integer), 0);

create temp macro hour_of(t) as
    if(t.half = '', whole(t.hour), whole(t.hour) % 12 + if(t.half ilike 'p%', 12, 0));

create temp macro has_zone(t) as t.sign <> '' or lower(t.zone) in ('z', 'utc', 'gmt');

create temp macro offset_minutes(t) as
    if(t.sign = '-', -1, 1) * (60 * whole(t.offset_hours) + whole(t.offset_minutes));

-- A zone is a name, or an offset such as +09:30.
create temp macro in_zone(utc, zone) as
    timezone(if(zone[1] in ('+', '-'), 'UTC', zone), timezone('UTC', utc))
    + to_minutes(if(zone[1] in ('+', '-'), offset_minutes(clock('0:00' || zone)), 0));

-- The day as written, unless the shop has a zone and the value says which zone it is in.
create temp macro shop_day(written_day, t, time_zone) as
    case
        when time_zone is null or not has_zone(t) then written_day
        else in_zone(
            written_day + to_minutes(60 * hour_of(t) + whole(t.minute) - offset_minutes(t)), time_zone
        )::date
    end;
