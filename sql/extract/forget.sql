-- Someone who went by their phone number may since have given an address.
insert into forgotten select distinct user_id from all_lines where phone in (from forgotten);

-- Only the day stays, by which a query's recent days are replaced.
update all_lines set
    user_id = null, item_id = null, quantity = null, amount = null, order_id = null, store = null, minute = null,
    unreadable = null, left_out = 'forgotten customer'
where user_id in (from forgotten);

delete from exclusion_lines where user_id in (from forgotten);
