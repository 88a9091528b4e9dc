# Subtypes, in the order in which they are planted. `favours` multiplies a diagnosis's share, and `domain` is the
# symptom domain that is impaired more often.
subtypes:
  - {name: vascular, share: 1.2, onset_shift: 2, female: 0.48, favours: VCI, domain: executive, drugs: [apixaban, furosemide, metoprolol]}
  - {name: psychiatric, share: 1.0, onset_shift: -3, female: 0.64, favours: FTD, domain: neuropsychiatric, drugs: [sertraline, trazodone, buspirone]}
  - {name: metabolic, share: 0.85, onset_shift: 0, female: 0.52, favours: unspecified, domain: sleep, drugs: [metformin, atorvastatin, allopurinol]}
  - {name: musculoskeletal, share: 0.8, onset_shift: 3, female: 0.64, favours: LBD, domain: motor, drugs: [alendronate, methotrexate, prednisone]}
  - {name: respiratory, share: 0.75, onset_shift: -1, female: 0.48, favours: unspecified, domain: language, drugs: [tiotropium, albuterol, budesonide]}

domains: [memory, executive, motor, language, visuospatial, neuropsychiatric, sleep]

# `impaired` is the chance that each domain, in the order above, is impaired.
diagnoses:
  AD: {share: 0.58, icd9: "331.0", icd10: G30.9, name: "Alzheimer's disease", impaired: [0.75, 0.3, 0.1, 0.25, 0.25, 0.2, 0.15]}
  unspecified: {share: 0.16, icd9: "294.20", icd10: F03.90, name: Unspecified dementia, impaired: [0.6, 0.3, 0.2, 0.2, 0.2, 0.25, 0.2]}
  VCI: {share: 0.07, icd9: "290.40", icd10: F01.50, name: Vascular dementia, impaired: [0.4, 0.8, 0.65, 0.15, 0.1, 0.2, 0.15]}
  FTD: {share: 0.07, icd9: "331.19", icd10: G31.09, name: Frontotemporal dementia, impaired: [0.2, 0.75, 0.1, 0.3, 0.05, 0.9, 0.15]}
  LBD: {share: 0.07, icd9: "331.82", icd10: G31.83, name: Dementia with Lewy bodies, impaired: [0.35, 0.35, 0.8, 0.1, 0.75, 0.55, 0.85]}
  PPA: {share: 0.05, icd9: "331.19", icd10: G31.01, name: Primary progressive aphasia, impaired: [0.2, 0.15, 0.1, 0.97, 0.05, 0.15, 0.1]}
mci: {icd9: "331.83", icd10: G31.84, name: Mild cognitive impairment}

# What marks a pathway. `late` marks the last 18 months before AD on either. Each has one diagnosis only, or the
# converters would form a code subtype of their own.
markers:
  fast: {condition: weight loss, drugs: [quetiapine, mirtazapine, oxybutynin]}
  slow: {condition: vitamin B12 deficiency, drugs: [cyanocobalamin, folic acid, melatonin]}
  late: {condition: urinary incontinence, drugs: [lorazepam, citalopram, mirabegron]}

general_drugs: [lisinopril, amlodipine, omeprazole, levothyroxine, aspirin, acetaminophen, cholecalciferol, gabapentin,
  losartan, hydrochlorothiazide, amoxicillin, latanoprost, senna, cetirizine, pantoprazole, nitrofurantoin]
inhibitors: [donepezil, donepezil, rivastigmine, galantamine]
departments: [Primary Care, Primary Care, Primary Care, Internal Medicine, Geriatrics, Emergency]
