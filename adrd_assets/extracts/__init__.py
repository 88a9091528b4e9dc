"""Readers: every source format ends in the same canonical tables."""
