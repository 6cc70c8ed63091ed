select
    * exclude (line),
    regexp_extract(line, '^name:(.*?)\|product_id:', 1) as item_name,
    regexp_extract(line, '\|product_id:([^|]*)', 1) as item_product_id,
    regexp_extract(line, '\|sku:([^|]*)', 1) as item_sku,
    regexp_extract(line, '\|quantity:([^|]*)', 1) as item_quantity,
    regexp_extract(line, '\|total:([^|]*)', 1) as item_total
from (select * exclude ({replaced}), unnest([{items}]) as line from {source})
where line is not null;
