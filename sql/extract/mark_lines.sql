-- A row that takes goods back is told by its sign, whatever said so.
update all_lines set
    quantity = if(meaning = 'reversal', -abs(all_lines.quantity), all_lines.quantity),
    left_out = case
        when meaning = 'not a sale' then meaning
        else coalesce(left_out, nullif(meaning, 'reversal'))
    end
from (select row, meaning from status_cells join barring using (cell)) as marked
where marked.row = all_lines.row;
