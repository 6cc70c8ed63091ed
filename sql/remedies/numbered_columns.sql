from (
    select * exclude ({replaced}), unnest([{items}]) as item_id, {quantities} as quantity
    from {source}
)
where item_id is not null;
