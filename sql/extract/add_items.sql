insert into item_lines
select
    $file, rowid + 1, clean_id(item_id), name, category, department, brand,
    finite(coalesce(price, read_number(price_text, $decimal))), yes_or_no(available)
from staged
where item_id is not null;
