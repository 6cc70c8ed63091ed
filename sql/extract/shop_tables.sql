select
    table_name as name,
    if(schema_name = 'main', '', schema_name || '.') || table_name as label,
    '"' || replace(schema_name, '"', '""') || '"."' || replace(table_name, '"', '""') || '"' as path,
    list(column_name order by column_index) as header
from duckdb_columns()
where database_name = $shop and not internal
group by schema_name, table_name
order by label;
