"""Dementia subtypes from health records, as a Dagster graph of pandera-typed tables."""

import os

__version__ = "0.1.0"

# Each library reads its switch on import, so these are set before any of them can load.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    HF_HUB_DISABLE_TELEMETRY="1",
    DO_NOT_TRACK="true",
)
