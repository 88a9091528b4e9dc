"""The graph's steps: one short file per family of assets."""
