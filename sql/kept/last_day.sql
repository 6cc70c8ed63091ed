select max(day) as day from all_lines where file = $file and day <= $today;
