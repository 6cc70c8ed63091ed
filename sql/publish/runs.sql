create temp table records as select unnest($records::varchar[])::json as r;

create table runs as
select
    r ->> 'id' as run_id,
    (r ->> 'as_of')::date as as_of,
    r ->> 'status' as status,
    (r ->> 'started_at')::timestamp as started_at,
    (r ->> '$.extracted.rows_read')::bigint as rows_read,
    -- Never empty, because DuckDB 1.0 cannot read a column of empty maps or lists.
    map_concat(
        map {'no customer': 0::bigint},
        coalesce(r -> '$.extracted.left_out', '{}')::map(varchar, bigint)
    ) as left_out,
    (r ->> '$.extracted.purchases')::bigint as purchases,
    (r ->> '$.extracted.customers')::bigint as customers,
    (r ->> '$.extracted.items')::bigint as items,
    coalesce(json_array_length(r, '$.validated.checks'), 0)::integer as checks,
    (r ->> '$.planned.empty_plans')::bigint as empty_plans,
    coalesce(r ->> '$.published.control.share', '0')::double as control_share,
    r ->> '$.trained.mode' as training,
    r ->> '$.trained.device' as device,
    r ->> '$.chosen.model' as model,
    r ->> '$.chosen.model_version' as model_version,
    r ->> '$.chosen.decision' as gate_decision,
    r ->> '$.chosen.reason' as gate_reason,
    if(gate_decision is null, null, coalesce(r ->> '$.chosen.held_out.baskets', '0'))::integer as held_out_baskets,
    (r ->> '$.chosen.held_out.ndcg_at_10')::double as ndcg_at_10,
    (r ->> '$.chosen.held_out.recall_at_10')::double as recall_at_10,
    (r ->> '$.chosen.held_out.trend_ndcg_at_10')::double as trend_ndcg_at_10,
    (r ->> '$.chosen.held_out.buy_again_ndcg_at_10')::double as buy_again_ndcg_at_10,
    (r ->> '$.chosen.held_out.buy_again_recall_at_10')::double as buy_again_recall_at_10,
    (r ->> '$.seconds.extract')::double as extract_s,
    (r ->> '$.seconds.validate')::double as validate_s,
    (r ->> '$.seconds.train')::double as train_s,
    (r ->> '$.seconds.gate')::double as gate_s,
    (r ->> '$.seconds.plan')::double as plan_s,
    (r ->> '$.seconds.publish')::double as publish_s,
    (r ->> '$.seconds.deploy')::double as deploy_s,
    nullif(array_to_string((r -> 'warnings')::varchar[], chr(10)), '') as warnings,
    r ->> 'error' as error
from records
order by run_id;

-- A day that several runs scored has the figures of the last, which saw the most of it.
create table accuracy as
with published as (
    select r ->> 'id' as run_id, r -> 'published' as scored
    from records
    where (r ->> 'status') in ('published', 'rolled back')
), days as (
    select run_id, unnest(from_json(scored -> 'accuracy', '[{
        "day": "date", "as_of": "date", "model_version": "varchar", "baskets": "integer",
        "ndcg_at_10": "double", "recall_at_10": "double", "basket_f1": "double",
        "buy_again_ndcg_at_10": "double", "buy_again_recall_at_10": "double"
    }]'), recursive := true)
    from published
), weeks as (
    select run_id, unnest(from_json(scored -> 'due', '[{
        "day": "date", "due_expected": "double", "due_bought": "integer", "due_precision": "double"
    }]'), recursive := true)
    from published
)
from (select distinct on (day) * exclude (run_id) from days order by day, run_id desc)
full join (select distinct on (day) * exclude (run_id) from weeks order by day, run_id desc) using (day)
order by day;
