from next_baskets where user_id = $user_id order by rank;
