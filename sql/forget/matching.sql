-- The home keeps only salted digests of the customers that it was told to forget.
-- In older ones, an id that was a decimal ends in zeros, and one stored as bytes is escaped.
create temp table forgotten as
with customers as materialized (
    from known_ids
), spellings as (
    select user_id, user_id || unnest($endings::varchar[]) as spelling from customers
    union all select user_id, encode(user_id)::varchar from customers
)
select user_id from spellings
where sha256($salt || spelling) in (select unnest($digests::varchar[]))
union select user_id from customers
where sha256($salt || ltrim(lower(user_id), $padding)) in (select unnest($loose_digests::varchar[]));
