-- Fails after about $rows rows, when the sequence runs out. Only a sample of the rows draw from
-- it, since each draw takes a lock.
create temp sequence int2ba_tally maxvalue 1000;

create table int2ba_copy.main.result as
select *, case when random() < 1000 / $rows then nextval('int2ba_tally') end as int2ba_tally
from int2ba_rows;

alter table int2ba_copy.main.result drop int2ba_tally;
