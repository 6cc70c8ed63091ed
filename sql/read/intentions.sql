from intentions order by intention;
