-- Where files overlap, the newest has the whole truth about a customer's day.
update all_lines set left_out = 'replaced by a newer file'
from (
    select user_id, day, max(file) as file
    from all_lines
    group by user_id, day
) as newest
where left_out is null
    and (all_lines.user_id, all_lines.day) = (newest.user_id, newest.day)
    and all_lines.file < newest.file;
