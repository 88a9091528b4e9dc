"""One pandera model per table: the only place where columns are named."""
