-- A shirt in a size, or a bundle, can have a row for the whole and a row for each part. The whole
-- counts. A parent that is not in the order is the catalogue's, and says nothing.
update all_lines set left_out = 'part of another line'
where row in (
    with lines as (
        select
            row, export, new_lines.order_id, new_lines.item_id, line_id,
            unless_zero(parent_line_id) as parent,
            coalesce(lower(product_type) in ('configurable', 'bundle'), false) as has_parts
        from new_lines join staged using (row)
        where new_lines.order_id is not null
    )
    select part.row
    from (from lines where not has_parts) as part
    join (from lines where parent is null) as whole using (export, order_id)
    where (part.parent is not null or whole.has_parts) and if(
        part.parent is null,
        part.item_id = whole.item_id,
        coalesce(part.parent = whole.line_id, whole.has_parts or part.item_id = whole.item_id)
    )
);
