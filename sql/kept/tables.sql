-- The columns of `all_lines`, with numbers for its texts. A number stays as long as a line has it.
create table kept.lines (
    file integer, row bigint, customer integer, product integer,
    day date, quantity double, amount double, order_id ubigint, store ubigint, minute smallint,
    unreadable varchar, left_out varchar
);

create table kept.customers (customer integer, user_id varchar);

-- An item, as some lines describe it.
create table kept.products (
    product integer, item_id varchar, stands_for utinyint, listing_id varchar, variant varchar,
    name varchar, category varchar, department varchar, brand varchar
);

create table kept.ledger (json varchar);
