create temp table today as
select distinct user_id, item_id from whole_lines where day = $day order by user_id, item_id;

select count(*) as rows from all_lines where left_out = 'on or after as_of';
