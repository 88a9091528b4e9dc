# Dagster's settings for every study. `adrd` copies this file to STUDY/private/dagster/.
telemetry:
  enabled: false
nux:
  enabled: false

# A library may print a patient's data, so nothing that a step prints is kept.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# Steps that use the GPU share the pool "gpu", one at a time.
concurrency:
  pools:
    granularity: op
    default_limit: 1

retention:
  sensor:
    purge_after_days:
      skipped: 1
