-- An id that is too long, or one that a spreadsheet saved as 4.71499E+12.
select row, if(is_bad_id(user_id, $longest), user_id, item_id) as id
from staged
where is_bad_id(user_id, $longest) or is_bad_id(item_id, $longest)
order by row
limit 1;
