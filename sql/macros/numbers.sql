-- DuckDB reads a number once its currency, unit and thousands marks are gone.

create or replace temp macro digits(cell) as
    regexp_replace(
        regexp_extract(cell, '^[^\d.,#/]*?(?:[A-Za-z]+\.\s*)?([.,]?\d[\d.,\pZ''’]*(?:[eE][-+]?\d+)?)\D*$', 1),
        '[\pZ''’]', '', 'g'
    );

create or replace temp macro sign_of(cell) as if(regexp_matches(cell, '^\D*[-−–(]|[-−]$'), -1, 1);

-- The number if this is its decimal mark, which the other mark may precede only in groups of three.
create or replace temp macro with_decimal(number, mark, other) as
    if(
        contains(number, other) and not regexp_matches(number, '^[1-9]\d{0,2}([' || other || ']\d{2,3})*[' || other || ']\d{3}([' || mark || ']|$)'),
        null,
        try_cast(replace(replace(number, other, ''), mark, '.') as double)
    );

create or replace temp macro finite(number) as if(isfinite(number), number, null);

-- `read` is a row of the table `numbers`, and `mark` is its file's.
create or replace temp macro number_of(typed, read, mark) as
    finite(coalesce(typed, if(mark = ',', read.with_comma, null), read.with_point, read.with_comma));
