select
    product_id::varchar as item_id, concat_ws(' ', product_type, package_size) as name,
    product_type as category, product_category as department, brand
from read_parquet($path);
