"""What touches the outside: the study folder, its stores, models and hardware. Imports nothing from `adrd_assets`."""
