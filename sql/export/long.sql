-- The scan needs little memory, but with more DuckDB would keep every block that it has read.
set memory_limit = '128MB';
set threads = 1;
set enable_progress_bar = false;

-- A view, since a relation with parameters is run, and held whole, as soon as it is made.
set variable top = $top;
set variable basket_only = $basket_only;

create or replace temp view exported as
from next_baskets
where rank <= getvariable('top') and (in_basket or not getvariable('basket_only'));
