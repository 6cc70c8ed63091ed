create temp table records as select unnest($records::varchar[])::json as r;

create table runs as
select
    r ->> 'id' as run_id,
    (r ->> 'as_of')::date as as_of,
    r ->> 'status' as status,
    (r ->> 'started_at')::timestamp as started_at,
    (r ->> 'rows_read')::bigint as rows_read,
    -- Never empty, because DuckDB 1.0 cannot read a column of empty maps or lists.
    map_concat(map {'no customer': 0::bigint}, (r -> 'left_out')::map(varchar, bigint)) as left_out,
    (r ->> 'purchases')::bigint as purchases,
    (r ->> 'customers')::bigint as customers,
    (r ->> 'items')::bigint as items,
    json_array_length(r, 'checks')::integer as checks,
    (r ->> 'empty_plans')::bigint as empty_plans,
    r ->> 'training' as training,
    r ->> 'device' as device,
    r ->> 'model' as model,
    r ->> 'model_version' as model_version,
    r ->> 'decision' as gate_decision,
    r ->> 'reason' as gate_reason,
    (r ->> 'held_out_baskets')::integer as held_out_baskets,
    (r ->> 'ndcg_at_10')::double as ndcg_at_10,
    (r ->> 'recall_at_10')::double as recall_at_10,
    (r ->> 'trend_ndcg_at_10')::double as trend_ndcg_at_10,
    (r ->> 'buy_again_ndcg_at_10')::double as buy_again_ndcg_at_10,
    (r ->> 'buy_again_recall_at_10')::double as buy_again_recall_at_10,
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
select * exclude (run_id)
from (
    select r ->> 'id' as run_id, unnest(from_json(r -> 'accuracy', '[{
        "day": "date", "as_of": "date", "model_version": "varchar", "baskets": "integer",
        "ndcg_at_10": "double", "recall_at_10": "double", "basket_f1": "double",
        "buy_again_ndcg_at_10": "double", "buy_again_recall_at_10": "double"
    }]'), recursive := true)
    from records
    where (r ->> 'status') in ('published', 'rolled back')
)
qualify row_number() over (partition by day order by run_id desc) = 1
order by day;
