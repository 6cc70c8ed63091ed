from accuracy where day > (select max(day) - 90 from accuracy) and baskets is not null order by day;
