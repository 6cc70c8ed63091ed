from accuracy where day > (select max(day) - 90 from accuracy) order by day;
