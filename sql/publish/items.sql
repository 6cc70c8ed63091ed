create table items as
select
    item_id, name, category, department, brand, nullif(intention, 0)::integer as intention,
    why_not_planned
from catalogue;
