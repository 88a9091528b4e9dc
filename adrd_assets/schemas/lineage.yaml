# Table, then columns, then the columns of its inputs that they are made from. Any other column comes from its namesakes.
# `v` stands for v0, v1, ...
cohort:
  age_of_onset: patients.age_of_onset patients.birth_date patients.birth_year encounters.date diagnoses.date
  diagnosis: diagnoses.clean_code diagnoses.name diagnoses.date encounters.diagnosis_name
  diagnosis_date: diagnoses.date encounters.date
  n_visits: encounters.date encounters.status encounters.type encounters.department diagnoses.date notes.date
  note_id: notes.note_id notes.date notes.text notes.note_type
patient_codes:
  code recorded_as n_records: diagnoses.system diagnoses.clean_code
  first_date: diagnoses.date
code_vectors:
  v condition: patient_codes.code patient_codes.n_records patient_codes.first_date
icd_embeddings:
  v: patient_codes.code patient_codes.n_records code_vectors.v
note_embeddings:
  v n_chars: notes.text cohort.note_id
  provider: notes.provider_id
aligned_embeddings:
  v: note_embeddings.v note_embeddings.provider note_model.data
clusters:
  cluster: icd_embeddings.v aligned_embeddings.v patient_codes.code feature_matrix.level
cluster_validation:
  k: clusters.cluster
  verdict reason p_value gap silhouette jaccard replication: >-
    clusters.cluster icd_embeddings.v aligned_embeddings.v feature_matrix.level
enrichment:
  feature: patient_codes.code feature_matrix.feature
  prevalence_ratio chi2 p_value p_adjusted: clusters.cluster patient_codes.code feature_matrix.level
outcomes:
  n_events p_value p_adjusted: >-
    landmark_clusters.cluster landmark_clusters.landmark_date patients.death_date events.event scores.value
    encounters.status medications.name
symptom_counts:
  memory executive motor language visuospatial neuropsychiatric sleep: notes.text symptom_model.data
mri_validation:
  region: mri_volumes.structure
  odds_ratio ci_low ci_high p_value p_adjusted smd: >-
    mri_volumes.volume_mm3 symptom_counts.memory symptom_counts.motor patients.sex patients.birth_date
cognitive_decline:
  first_evidence_date lead_days: notes.date notes.text decline_model.data decline_cohort.index_date
  probability evidence n_evidence_notes: notes.text decline_model.data
trajectories:
  pathway landmark_state risk: progression_windows.window progression_windows.feature progression_cohort.outcome
