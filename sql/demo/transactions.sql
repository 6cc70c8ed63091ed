select
    household_id::varchar as user_id, product_id::varchar as item_id,
    transaction_timestamp as purchased_at, quantity, sales_value as amount
from read_parquet($path);
