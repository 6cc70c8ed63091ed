from left_out order by rows desc, why;
