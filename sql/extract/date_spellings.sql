-- A table has few distinct days and clocks, however many rows it has.
create or replace temp table spellings as
select
    part, purchased_at_text, row,
    trim(regexp_replace(text, clock_pattern(), ' ')) as spelling,
    clock_of(text) as clock
from (
    select part, purchased_at_text, spelt_out(purchased_at_text) as text, min(row) as row
    from staged
    where purchased_at_text is not null
    group by part, purchased_at_text
);

select count(distinct spelling) as days from spellings;
