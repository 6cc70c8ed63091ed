select
    exists (from items) as listed_items,
    (select min(distinct unreadable, 3) from broken_lines) as unreadable;
