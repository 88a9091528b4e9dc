"""Sensors that keep a study up to date under the daemon. Imports nothing from `adrd_assets`."""
