"""Whether clusters are real: stability, replication, a test against no structure, confounding and the verdict."""
