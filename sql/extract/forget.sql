-- The home keeps only salted digests of the customers that it was told to forget.
create temp table forgotten as
select user_id
from (select user_id from all_lines union select user_id from exclusion_lines)
where len($digests::varchar[]) > 0 and sha256($salt || user_id) in (select unnest($digests::varchar[]));

update all_lines set user_id = null, left_out = 'forgotten customer'
where user_id in (from forgotten);

delete from exclusion_lines where user_id in (from forgotten);
