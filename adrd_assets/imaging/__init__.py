"""Symptoms read from notes, checked against brain volumes (Cheng et al. 2025)."""
