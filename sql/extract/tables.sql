-- Every row of every file, typed. `file` counts from the oldest.
create temp table all_lines (
    file integer, row bigint,
    user_id varchar, item_id varchar, day date, quantity double, amount double,
    name varchar, category varchar, department varchar, brand varchar,
    unreadable varchar,  -- the date or quantity that could not be read
    left_out varchar     -- why this is not a purchase
);

create temp table item_lines (
    file integer, row bigint, item_id varchar,
    name varchar, category varchar, department varchar, brand varchar, price double,
    available boolean
);

create temp table exclusion_lines (user_id varchar, item_id varchar, category varchar);

-- Every column that a file can have. A date or number comes either typed or as text.
create temp table no_columns (
    user_id varchar, item_id varchar, order_id varchar, day date, date_text varchar,
    quantity double, amount double, price double,
    quantity_text varchar, amount_text varchar, price_text varchar,
    name varchar, category varchar, department varchar, brand varchar, available varchar,
    status varchar, cancelled_at varchar
);
