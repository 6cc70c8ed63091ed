create temp table shared_days as
select day from (select distinct file, day from kept.lines) join files using (file)
group by day
having min(export) < max(export);

from shared_days limit 1;
