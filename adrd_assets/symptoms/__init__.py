"""Symptoms in seven domains, read from notes (Cheng et al. 2025)."""
