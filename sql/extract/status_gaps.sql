select row from status_cells semi join (from new_lines where left_out is null) using (row)
where cell is null
limit 1;
