-- A quantity is kept in single precision, whose shortest text is the number that was read.
insert into due by name
select
    * exclude (in_basket, intention) replace (usual_quantity::varchar::double as usual_quantity),
    $as_of as as_of
from planned;
