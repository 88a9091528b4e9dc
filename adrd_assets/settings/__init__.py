"""`study.yaml`: one model per section. A preset is only another set of defaults."""
