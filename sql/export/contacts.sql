create temp table contacts as
select distinct * from (select {cells} from staged_cells) semi join known_customers using (user_id);

drop table staged_cells;

-- Either row could be someone else's, so neither is used.
create temp table ambiguous as select user_id from contacts group by user_id having count(*) > 1;

delete from contacts where user_id in (from ambiguous);

select count(*) from ambiguous;
