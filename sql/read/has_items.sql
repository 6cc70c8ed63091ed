from duckdb_tables() where table_name = 'items';
