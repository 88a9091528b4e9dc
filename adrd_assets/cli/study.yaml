# Every key is optional. docs/settings.md lists them all.

# "paper" selects each method exactly as published.
preset: default
seed: 0

project:
  # title: Dementia subtypes
  # protocol: 2026-001           # the IRB protocol number, recorded with every result

cohort:
  # min_age: 50                  # older than this at the first qualifying visit
  # min_visits: 2                # use 1 for discharge data
  # departments: [Memory Clinic] # without it, any department counts
  # min_note_chars: 512          # to enter the note analyses

notes:
  # encoder: /models/my-encoder  # a Hugging Face name or a local folder

privacy:
  # min_cell: 11                 # smaller counts are suppressed in results/
