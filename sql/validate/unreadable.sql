select min(distinct unreadable, 3) as cells from settled where left_out is null and unreadable is not null;
