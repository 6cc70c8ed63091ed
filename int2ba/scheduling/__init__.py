"""What Airflow runs: the DAGs' tasks and forms, and the Int2Ba page."""
