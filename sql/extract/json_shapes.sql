-- The keys and types of the records, in each file or in all together.
select if($apart, part, 0) as part, json_group_structure(json) as shape from records group by 1;
