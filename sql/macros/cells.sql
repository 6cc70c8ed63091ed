-- How cells become ids and words. A macro is pasted in at each use of it, and its argument at each
-- mention, so nested calls multiply. A variable is worked out once.

set variable blanks = ' ' || chr(9) || chr(10) || chr(160) || chr(8203) || chr(8239) || chr(65279);

create or replace temp macro trimmed(cell) as trim(cell, getvariable('blanks'));

-- NA and None are not among these: they can be ids. A long IN would become a join on every row.
create or replace temp macro is_no_value(text) as
    strlen(text) < 5 and list_contains(['', 'NULL', 'null', '\N', '#N/A', 'NaN', 'nan'], text);

-- Drops padding, the ="007" that keeps zeros in a spreadsheet, and the words for "no value".
create or replace temp macro tidy(cell) as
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
create or replace temp macro float_id(number, exact_below) as
    case
        when isnan(number) then null
        when abs(number) >= exact_below then printf('%E', number)
        when number = trunc(number) then number::bigint::varchar
        else number::varchar
    end;

-- Warehouses keep whole numbers as decimals, and some write text as bytes.
create or replace temp macro decimal_id(number) as regexp_replace(number, '\.0+$', '');

create or replace temp macro bytes_as_text(bytes) as coalesce(try(decode(bytes)), bytes::varchar);

create or replace temp macro clean_id(id) as nfc_normalize(id);

-- pandas writes the customer 501 as 501.0 as soon as one row is a guest's.
create or replace temp macro whole_id(id) as if(suffix(id, '.0') and regexp_full_match(id, '\d+\.0'), id[:-3], id);

create or replace temp macro customer_id(id) as
    clean_id(if(contains(id, '@') and id like '%_@_%._%', lower(id), whole_id(id)));

create or replace temp macro phone_id(cell) as nullif(regexp_replace(cell, '[^\d+]', '', 'g'), '');

create or replace temp macro is_bad_id(id, longest) as
    (strlen(id) > longest and length(id) > longest)
    or (id like '%E+%' and regexp_full_match(id, '\d([.,]\d+)?E\+\d\d+'));

create or replace temp macro yes_or_no(cell) as
    case
        when lower(cell) in ('true', 't', 'yes', 'y', 'in stock', 'available', 'active') then true
        when lower(cell) in (
            'false', 'f', 'no', 'n', 'out of stock', 'sold out', 'unavailable', 'discontinued'
        ) then false
        else try_cast(cell as double) > 0
    end;

-- Where a SKU, a category or a status belongs, these say that there is none.
create or replace temp macro words_for_nothing() as [
    'none', 'n/a', 'n.a.', '-', '--', '---', '?', '(none)', '(not set)', '(blank)', '<na>', 'undefined',
    'unknown', 'not specified', 'no sku'
];

create or replace temp macro said(cell) as
    case
        when cell[-1] between '0' and '9' then cell  -- far cheaper to see than to rule out each word
        when not list_contains(words_for_nothing(), lower(cell)) then cell
    end;

-- Where the id is of an order, a variant or a parent line, 0 is none. #0042 is order 42.
create or replace temp macro unless_zero(cell) as nullif(said(cell), '0');

create or replace temp macro key_of(text) as if(text is null, null, hash(text));

create or replace temp macro order_number(cell) as ltrim(whole_id(cell), '#0');

create or replace temp macro order_key(cell) as
    case when said(cell) is not null and order_number(cell) <> '' then hash(order_number(cell)) end;

-- A report's sums, which can stand in any column. "Total 0% yoghurt" and "Colgate Total" are none.
create or replace temp macro is_total(cell) as
    regexp_full_match(cell, '(?i)(grand |sub ?-?)?totals?( for .*|:)?|summe|gesamt\w*');

-- As a shop calls everyone that it does not know.
create or replace temp macro is_guests_name(id) as regexp_full_match(
    id,
    '(?i)[^\pL\pN]*(walk\W?ins?|guests?|anon(ym(ous|e)?)?|none|n/a|unknown|undefined|not (set|specified)|blank|<na>'
    || '|(no|default|generic|retail|general|counter|pos|cash|public|unknown|anonymous|guest|walk\W?in)[\W_]*(customer|client|user|sales?|account|checkout|name|guest)s?'
    || '|cash|non\W?member|invalid request|laufkund\w+|barverkauf|client (de passage|comptoir)|consumidor final|p[uú]blico (en )?general|散客)?[^\pL\pN]*'
    || '|-1|0{8}[0-]+|(guest|walk\W?in|no\W?e?-?mail|no\W?reply|none|anonymous|unknown|point-of-sale-integration)@.*'
);
