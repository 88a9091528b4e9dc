"""Containers (text files, workbooks, Parquet, NDJSON, databases), each read as batches of text."""
