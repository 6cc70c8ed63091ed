insert into item_lines
select
    export, row, clean_id(item_id), name, category, department, brand,
    number_of(price, prices, mark), yes_or_no(available), $has_stock
from staged
join ages using (part)
join decimal_marks using (part)
left join numbers as prices on prices.cell = price_text
where item_id is not null;
