delete from kept.customers where customer not in (select distinct customer from kept.lines where customer is not null);

delete from kept.products where product not in (select distinct product from kept.lines where product is not null);
