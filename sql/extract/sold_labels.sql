-- Each way in which the lines describe an item, with a key that is higher for a later line.
create temp table labelled as
select product, item_id, name, category, department, brand
from products
where coalesce(name, category, department, brand) is not null;

insert into sold_labels
select * exclude (product)
from labelled join (
    select product, max((((coalesce(day - date '0001-01-01', 1e7::integer)::hugeint << 32) + place) << 64) + row) as latest
    from settled semi join labelled using (product) join files using (file)
    where left_out is null
    group by product
) using (product);
