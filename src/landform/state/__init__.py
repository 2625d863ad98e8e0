"""State formats, the journal and backends."""
