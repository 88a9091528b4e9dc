# One per provider. Each has its own headers and its own boilerplate.
- |-
  MEMORY DISORDERS UNIT - FOLLOW-UP VISIT
  Identity confirmed with two identifiers. Allergies and medication list reconciled today.
  HISTORY OF PRESENT ILLNESS: {history}
  FAMILY HISTORY: {family}
  EXAMINATION: {exam}
  IMPRESSION: {impression}
  More than half of this forty-minute visit was spent on counseling and coordination of care.
- |-
  Neurology Outpatient Progress Note
  Thank you for the opportunity to share in the care of your patient, whom I saw in consultation.
  Interval History:
  {history}
  Family History:
  {family}
  Physical Exam:
  {exam}
  Assessment and Plan:
  {impression}
  Please do not hesitate to telephone my office with any questions. With kind regards.
- |-
  *** GERIATRIC ASSESSMENT SERVICE ***
  Consent obtained. Interpreter not required. Insurance eligibility verified at the front desk.
  HX: {history}
  FHX: {family}
  EXAM: {exam}
  IMP: {impression}
  *** Dictated with voice recognition software and not proofread; transcription errors may remain. ***
- |-
  Cognitive Neurology Teaching Clinic
  Seen together with the resident. I was present for the key portions and agree with the documentation.
  SUBJECTIVE: {history} FAMILY HISTORY: {family}
  OBJECTIVE: {exam}
  ASSESSMENT: {impression}
  After-visit summary printed and portal access offered. Electronically signed by the attending.
- |-
  ==== Healthy Aging Center ====
  Privacy notice acknowledged. Advance directive on file. Preferred pharmacy confirmed by nursing staff.
  HPI: {history}
  Family Hx: {family}
  Neurological Examination: {exam}
  Impression: {impression}
  ==== Confidential record. If received in error, notify the sender and destroy all copies. ====
- |-
  BEHAVIORAL NEUROLOGY RETURN APPOINTMENT
  Outside records, laboratory results and the intake questionnaire were reviewed before the appointment.
  HISTORY
  {history}
  FAMILY HISTORY
  {family}
  PHYSICAL EXAMINATION
  {exam}
  IMPRESSION AND PLAN
  {impression}
  Research participation was discussed and a brochure provided. Copy sent to the referring physician.
