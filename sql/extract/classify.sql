-- Money that goes back is no purchase, unless these are books in which every sale is negative.
update all_lines set left_out = case
    when user_id is null then 'no customer'
    when quantity = 0 then 'zero quantity'
    else 'refund'
end
where left_out is null and (
    user_id is null or quantity <= 0
    or (amount < 0 and (select count(*) filter (amount < 0) <= count(*) filter (amount > 0) from all_lines where quantity > 0))
);
