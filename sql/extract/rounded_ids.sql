-- Spreadsheets save long ids as 4.71499E+12.
select rowid + 1 as row, if(user_id like '%E+%', user_id, item_id) as id
from staged
where (user_id like '%E+%' and regexp_full_match(user_id, '\d([.,]\d+)?E\+\d\d+'))
    or (item_id like '%E+%' and regexp_full_match(item_id, '\d([.,]\d+)?E\+\d\d+'))
order by row
limit 1;
