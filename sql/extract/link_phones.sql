-- Someone who gave only a phone number goes by the one address that it has come with, if any.
update all_lines set user_id = known.user_id
from (
    select phone, min(user_id) as user_id
    from all_lines
    where user_id <> phone and not is_guests_name(user_id)
    group by phone
    having min(user_id) = max(user_id)
) as known
where all_lines.user_id = all_lines.phone and all_lines.phone = known.phone;
