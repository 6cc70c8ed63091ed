insert into lists by name
select *, $list as list, $as_of as as_of, $source as source, $version as model_version from planned;
