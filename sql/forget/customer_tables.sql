select 'kept."' || replace(schema_name, '"', '""') || '"."' || replace(table_name, '"', '""') || '"' as path
from duckdb_columns() semi join duckdb_tables() using (database_name, schema_name, table_name)
where database_name = 'kept' and lower(column_name) = 'user_id';
