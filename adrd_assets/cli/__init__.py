"""The `adrd` command: one file per command, each a thin front."""
