select count(*) as customers from known_customers semi join contact_ids on user_id = customer_id(cell);
