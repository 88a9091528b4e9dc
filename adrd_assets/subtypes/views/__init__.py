"""The three things that are clustered, each with its reduction and its picture of a cohort without subtypes."""
