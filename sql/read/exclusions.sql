select user_id, item_id, category from exclusion_lines where list = $list;
