create table customers as
select
    user_id,
    $as_of::date as as_of,
    round(within_week::double, 6) as visit_within_7_days,
    $as_of::date + nullif(days_to_visit, -1) as expected_next_visit,
    basket_size::integer as basket_size,
    baskets::integer as baskets,
    date '1970-01-01' + last_day as last_visit,
    -- DuckDB 1.0 cannot read a column whose lists are all empty or null.
    if(intentions = [], [null], intentions) as intentions,
    in_control,
    round(visits::double, 4) as expected_visits_28_days,
    round(nullif(spend, 'nan'::double), 2) as expected_spend_28_days,
    round(nullif(usual, 'nan'::double), 2) as usual_spend_28_days,
    lapsing
from outlook;
