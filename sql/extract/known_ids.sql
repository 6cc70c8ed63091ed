create temp view known_ids as
select user_id from all_lines
union select phone from all_lines where phone is not null
union select user_id from exclusion_lines;
