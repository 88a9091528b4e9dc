"""How steps are declared, judged stale, run by Dagster and stored."""
