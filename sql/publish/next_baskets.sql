-- Rows arrive in customer order, so a query for one customer skips nearly all of the file.
create table next_baskets as
select
    user_id, $as_of::date as as_of, rank, item_id, item_name, probability, in_basket, intention,
    reason, $source::varchar as source, $version::varchar as model_version
from planned;

create table lists as select null::varchar as list, * from next_baskets limit 0;

create table due (
    user_id varchar, as_of date, rank integer, item_id varchar, item_name varchar, probability double,
    usual_quantity double, reason varchar
);
