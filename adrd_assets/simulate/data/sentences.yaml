# Invented text. {He}, {he}, {His} and {his} follow the patient's sex.
opening:
  - "{Title}, aged {age}, returns with a relative."
  - "This {age}-year-old {person} is seen for a scheduled review."
  - "{He} is {age} and comes today with {his} daughter."
  - "{age} y/o {person}, accompanied by {his} son."
impression:
  - "{diagnosis}. Return in six months."
  - "The picture remains that of {diagnosis}."
  - "{diagnosis}; we will see {him} again in the spring."
  - "Working diagnosis: {diagnosis}. Continue current care."
family:
  - "{His} mother had memory loss in her eighties."
  - "Father had a tremor and frequent falls."
  - "A sister has depression and insomnia."
  - "No dementia in the family."
  - "{His} brother lost his speech after a stroke."
  - "An aunt became forgetful and got lost driving."
  - "Both parents lived past ninety."
  - "Noncontributory."
subtypes:
  vascular:
    - "Cardiology follows {his} atrial fibrillation and adjusts the anticoagulant."
    - "An echocardiogram showed a reduced ejection fraction."
    - "{He} takes furosemide for congestive heart failure."
    - "Carotid ultrasound found atherosclerotic plaque on both sides."
    - "A coronary stent was placed after a myocardial infarction."
    - "The cardiac pacemaker was checked last month."
    - "Brain imaging shows old lacunar infarcts and small vessel disease."
    - "{He} uses nitroglycerin for angina on exertion."
    - "The heart rhythm on ECG remains irregular despite metoprolol."
    - "Apixaban continues for stroke prevention."
    - "The cardiologist is watching a narrowed aortic valve."
    - "Vascular surgery reviewed {his} peripheral artery disease."
  psychiatric:
    - "{He} sees a psychiatrist every month for medication review."
    - "Sertraline was increased by the psychiatry team."
    - "Weekly psychotherapy with a counselor continues."
    - "There was a psychiatric admission in {his} forties."
    - "Several antidepressants have been tried over the years."
    - "The community mental health nurse visits at home."
    - "Lithium was prescribed decades ago by a psychiatrist."
    - "{He} attends a therapy group run by a psychologist."
    - "Psychiatry is tapering a long-standing benzodiazepine."
    - "A course of cognitive behavioral therapy ended last year."
    - "Buspirone was added at the mental health clinic."
    - "{His} therapist and psychiatric social worker share the care plan."
  metabolic:
    - "Type 2 diabetes is treated with metformin and insulin."
    - "The latest hemoglobin A1c was above target."
    - "Nephrology follows {his} diabetic kidney disease."
    - "Home glucose readings run high in the morning."
    - "Cholesterol and triglycerides remain raised on a statin."
    - "A dietitian advised on carbohydrates and obesity."
    - "Creatinine has crept up and there is protein in the urine."
    - "The endocrinologist changed {his} insulin dose."
    - "Diabetic retinopathy screening is up to date."
    - "{He} takes allopurinol for gout and high uric acid."
    - "Podiatry checks {his} feet because of diabetes."
    - "Blood sugar and renal function are tested every quarter."
  musculoskeletal:
    - "Rheumatology treats {his} rheumatoid arthritis with methotrexate."
    - "A bone density scan confirmed osteoporosis."
    - "{He} had a hip replacement for osteoarthritis."
    - "Both knee joints ache and were injected with steroid."
    - "Spine films show an old vertebral compression fracture."
    - "Alendronate and calcium are taken for {his} bones."
    - "The orthopedic surgeon has offered a knee replacement."
    - "The finger joints are swollen from arthritis."
    - "Lumbar spinal stenosis causes chronic back pain."
    - "Prednisone was tapered after a flare of joint pain."
    - "A wrist fracture has healed in a cast."
    - "{He} wears a brace for an arthritic ankle."
  respiratory:
    - "Pulmonology follows {his} emphysema."
    - "{He} uses inhalers twice daily for COPD."
    - "Home oxygen runs at two liters."
    - "Chest CT showed a stable lung nodule."
    - "Oncology completed radiation for lung cancer."
    - "{He} smoked a pack of cigarettes a day for forty years."
    - "Pneumonia last winter needed antibiotics and nebulizers."
    - "A productive cough and wheeze persist."
    - "Spirometry shows severe airway obstruction."
    - "{He} is short of breath on one flight of stairs."
    - "Bronchoscopy was done for a collapsed lung segment."
    - "Pulmonary rehabilitation has helped {his} breathing."
symptoms:
  memory:
    impaired:
      history: ["{He} repeats questions within minutes.", "{He} forgets recent conversations.", "Short-term memory is getting worse.", "{He} misplaces things and forgets appointments."]
      exam: ["Recalls 0 of 3 words after five minutes.", "Delayed recall is poor despite cues.", "Not oriented to the month or year."]
    intact:
      history: ["{He} denies forgetfulness.", "The family has seen no memory problems.", "{He} remembers recent events well."]
      exam: ["Recalls 3 of 3 words.", "Recent and remote memory are intact."]
  executive:
    impaired:
      history: ["{He} can no longer manage the bills.", "Planning and multitasking have become hard.", "{His} judgment with money has been poor."]
      exam: ["Unable to do serial sevens.", "Attention is impaired and insight is limited.", "Proverbs are interpreted concretely."]
    intact:
      history: ["{He} still handles {his} finances without errors.", "No trouble concentrating or planning."]
      exam: ["Attention and calculation are normal.", "Judgment and insight are good."]
  motor:
    impaired:
      history: ["{He} has fallen twice this month.", "Walking is slower and {he} shuffles.", "A hand tremor interferes with meals."]
      exam: ["Gait is unsteady with short steps.", "Cogwheel rigidity in both arms.", "There is a resting tremor on the left."]
    intact:
      history: ["No falls or tremor.", "{He} denies weakness or imbalance."]
      exam: ["Gait is steady and strength is full.", "Tone and coordination are normal."]
  language:
    impaired:
      history: ["{He} struggles to find words.", "{His} sentences trail off and words come out wrong.", "Word-finding pauses are more frequent."]
      exam: ["Naming is impaired, with paraphasias.", "Speech is halting and nonfluent.", "Comprehension of sentences is reduced."]
    intact:
      history: ["No word-finding difficulty.", "{He} has no trouble speaking or reading."]
      exam: ["Speech is fluent with normal naming.", "No aphasia."]
  visuospatial:
    impaired:
      history: ["{He} gets lost on familiar streets.", "{He} misjudges distances when parking.", "{He} cannot find {his} way around the store."]
      exam: ["Could not copy the pentagons.", "Clock drawing is disorganized.", "The cube copy is distorted."]
    intact:
      history: ["{He} has never got lost.", "No difficulty finding {his} way."]
      exam: ["Copies a cube accurately.", "Clock drawing is normal."]
  neuropsychiatric:
    impaired:
      history: ["{He} is irritable and anxious most days.", "{He} sees people who are not there.", "{He} has become apathetic and withdrawn.", "{His} mood is low and {he} is often tearful."]
      exam: ["Affect is flat and mood depressed.", "Agitated and disinhibited during the visit."]
    intact:
      history: ["{He} denies depression or anxiety.", "No hallucinations or personality change."]
      exam: ["Mood and affect are normal.", "Calm, with appropriate affect."]
  sleep:
    impaired:
      history: ["{He} wakes many times each night.", "{He} acts out dreams and shouts in {his} sleep.", "Insomnia leaves {him} sleepy by day.", "{He} snores loudly and naps for hours."]
    intact:
      history: ["{He} sleeps well.", "No insomnia or snoring.", "Sleep is sound and refreshing."]

# Short primary-care notes, as (history, assessment).
evidence:
  - ["{His} daughter reports a year of worsening forgetfulness.", "Progressive memory loss. Refer for cognitive testing."]
  - ["{He} repeats questions and has missed bill payments for months.", "Concern for cognitive decline. MoCA 22/30."]
  - ["{He} is worried that {his} memory is steadily getting worse.", "Memory complaints; check B12 and thyroid, then memory clinic."]
  - ["Family notices gradual trouble with names and recent events.", "Possible early dementia. Neuropsychology requested."]
  - ["{He} got lost driving home and forgets appointments more often.", "Declining short-term memory. MMSE 25/30."]
  - ["Over two years {he} has become more forgetful and disorganized.", "Suspected cognitive impairment, slowly progressive."]
no_evidence:
  - ["Here for a blood pressure check. Feels well.", "Hypertension, controlled."]
  - ["Three days of sore throat and cough.", "Viral infection. Fluids and rest."]
  - ["{His} right knee hurts after gardening.", "Strain. Ice and acetaminophen."]
  - ["Annual visit. {He} denies memory problems.", "Normal cognition. Vaccines given."]
  - ["{His} mother had Alzheimer's disease. {He} has no complaints.", "Healthy. Routine screening ordered."]
  - ["Briefly confused during a urinary infection, now back to normal.", "Infection resolved."]
  - ["Itchy rash on both forearms for a week.", "Contact dermatitis. Steroid cream."]
  - ["Asks for something for hay fever.", "Antihistamine; warned that it can cause drowsiness or confusion."]
  - ["Heartburn after large meals.", "Reflux. Trial of omeprazole."]
  - ["Comes to review laboratory results.", "Thyroid dose unchanged."]
