"""Clinical features: categories made from each patient's records, and their principal axes."""
