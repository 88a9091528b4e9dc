"""Evidence of cognitive decline in notes (Wang et al. 2021)."""
