insert into numbered_purchases
select customer + $first, date '1970-01-01' + day, item, quantity, nullif(price, 0) from grouped;
