-- Later dates are mistakes: no time zone is that far ahead.
select max(day) as day from settled where left_out is null and day <= $today + 2;
