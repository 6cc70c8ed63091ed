from items where item_id = $item_id;
