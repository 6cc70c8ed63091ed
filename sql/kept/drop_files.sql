delete from kept.lines where file in (select unnest($files::integer[]));
