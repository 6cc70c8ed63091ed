-- The home keeps only salted digests of the customers that it was told to forget.
-- In older ones, an id that was a decimal ends in zeros, and one stored as bytes is escaped.
create temp table forgotten as
with customers as (
    select user_id from all_lines
    union select phone from all_lines where phone is not null
    union select user_id from exclusion_lines
), spellings as (
    select user_id, user_id || unnest($endings::varchar[]) as spelling from customers
    union all select user_id, encode(user_id)::varchar from customers
)
select user_id from spellings
where sha256($salt || spelling) in (select unnest($digests::varchar[]))
union select user_id from customers
where sha256($salt || ltrim(lower(user_id), $padding)) in (select unnest($loose_digests::varchar[]));

-- Someone who went by their phone number may since have given an address.
insert into forgotten select distinct user_id from all_lines where phone in (from forgotten);

update all_lines set user_id = null, left_out = 'forgotten customer'
where user_id in (from forgotten);

delete from exclusion_lines where user_id in (from forgotten);
