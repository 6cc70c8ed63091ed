-- What DuckDB allows itself, having looked at the machine and any container's limits.
select
    current_setting('threads') as threads,
    parse_formatted_bytes(current_setting('memory_limit')) as bytes;
