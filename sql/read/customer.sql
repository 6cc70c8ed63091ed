from customers where user_id = $user_id;
