-- The scan needs little memory, but with more DuckDB would keep every block that it has read.
set memory_limit = '128MB';
set threads = 1;
set enable_progress_bar = false;
