"""The report. Disclosure control is the only door to `results/`."""
