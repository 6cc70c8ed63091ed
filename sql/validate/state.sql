select exists (from items) as listed_items, (select broken from line_counts) as broken;
