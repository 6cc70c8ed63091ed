from due where user_id = $user_id and rank <= $most order by rank;
