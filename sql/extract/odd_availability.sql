select row, available as cell
from staged
where item_id is not null and available is not null and yes_or_no(available) is null
order by row
limit 1;
