# `dagster dev` shows the study that ADRD_STUDY names (default: ./demo).
load_from:
  - python_module:
      module_name: adrd_assets.definitions
      location_name: adrd
