"""The lineage record for an IRB."""
