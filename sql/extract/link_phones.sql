-- Someone who gave only a phone number goes by it, or by the one address that it has come with.
update all_lines set user_id = coalesce(known.user_id, known.phone)
from (
    select phone, if(count(distinct user_id) = 1, min(user_id), null) as user_id
    from all_lines
    where phone is not null
    group by phone
) as known
where all_lines.user_id is null and all_lines.phone = known.phone;
