-- As extract/forget.sql leaves them.
update kept.lines set
    customer = null, product = null, quantity = null, amount = null, order_id = null, store = null, minute = null,
    unreadable = null, left_out = 'forgotten customer'
where customer in (select customer from kept.customers semi join forgotten using (user_id));
