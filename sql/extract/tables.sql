-- Every row of the files that are read tonight, typed.
create temp table if not exists all_lines (
    file integer,
    export integer,      -- its rank by age
    row bigint,          -- counted through all files
    user_id varchar, item_id varchar, day date, quantity double, amount double,
    order_id ubigint, store ubigint, minute smallint,  -- these tell one day's visits apart
    phone varchar, listing_id varchar, variant varchar,
    stands_for utinyint, -- 1 if item_id is only the listing's id, 2 if it is only the name
    name varchar, category varchar, department varchar, brand varchar,
    unreadable varchar,  -- the date or quantity that could not be read
    left_out varchar     -- why this is not a purchase
);

-- Ids that a layout, or the other columns, show to be no one customer's.
create temp table if not exists known_stand_ins (user_id varchar);

create temp table if not exists item_lines (
    export integer, row bigint, item_id varchar,
    name varchar, category varchar, department varchar, brand varchar, price double,
    available boolean,
    has_stock boolean    -- whether its file has that column
);

create temp table if not exists exclusion_lines (
    user_id varchar, item_id varchar, category varchar,
    list varchar         -- the named list that it is for; empty for the whole shop
);

create temp table if not exists ignored_items (item_id varchar);

create temp table if not exists sold_labels (
    item_id varchar, name varchar, category varchar, department varchar, brand varchar, latest hugeint
);
