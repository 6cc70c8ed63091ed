select row from kept.lines where store is not null limit 1;
