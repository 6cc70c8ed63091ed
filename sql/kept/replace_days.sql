-- What a query gave for its recent days takes the place of what was kept of them.
delete from kept.lines where file = $file and day >= $since;

delete from all_lines where file = $file and day < $since;

-- A row if some line cannot be placed.
select row from all_lines where file = $file and day is null limit 1;
