-- The home keeps only salted digests of the customers that it was told to forget.
-- In older ones, an id that was a decimal ends in zeros, and one stored as bytes is escaped.
create temp table forgotten as
select user_id
from (
    select user_id from all_lines
    union select phone from all_lines where phone is not null
    union select user_id from exclusion_lines
), unnest($tails::varchar[]) as endings(tail)
where sha256($salt || user_id || tail) in (select unnest($digests::varchar[]))
    or sha256($salt || encode(user_id)::varchar) in (select unnest($digests::varchar[]))
    or sha256($salt || ltrim(lower(user_id), $padding)) in (select unnest($loose_digests::varchar[]));

-- Someone who went by their phone number may since have given an address.
insert into forgotten select distinct user_id from all_lines where phone in (from forgotten);

update all_lines set user_id = null, left_out = 'forgotten customer'
where user_id in (from forgotten);

delete from exclusion_lines where user_id in (from forgotten);
