# Model-written terms that augment the starter sentences; see frames.yaml. The last key belongs to no domain.
# symptom: impaired if present, intact if denied.  ability: whatever the sentence says of it.
# bad, good: adjectives.  task: what a patient can or cannot do.  test: says nothing without its result.
memory:
  header: Memory, Orientation, Recall, Learning and memory, Delayed recall, Recent memory, Short-term memory
  symptom: >-
    memory loss, forgetfulness, memory problems, memory difficulty, memory difficulties, memory impairment, memory lapses,
    short-term memory loss, amnesia, anterograde amnesia, retrograde amnesia, disorientation, poor memory, loss of memory,
    memory deficits, memory decline, memory changes, memory disturbance, memory complaints, confabulation, rapid forgetting,
    repetitive questioning, misplacing things, trouble remembering, difficulty recalling names, forgetting appointments,
    impaired recall, memory dysfunction, problems with memory, STM loss, poor retention, difficulty with recent memory,
    post-traumatic amnesia, disorientation to time, losing track of the date, decreased memory, failing memory, memory issues
  ability: >-
    memory, short-term memory, long-term memory, recent memory, remote memory, recent and remote memory, immediate recall,
    delayed recall, recall, orientation, new learning, verbal memory, visual memory, episodic memory, recognition memory,
    retention, verbal learning, encoding, retrieval, registration, immediate memory, temporal orientation, STM,
    orientation to time and place, delayed memory, nonverbal memory, learning and memory, prospective memory, story recall
  bad: >-
    forgetful, disoriented, amnestic, amnesic, absent-minded, disoriented to time, disoriented to place and date,
    oriented to self only, oriented x1, oriented x2, oriented to person only, oriented to person but not place or time,
    oriented to person and place only, A&O x 1, A&O to name only, oriented to place and person but not to the date
  good: >-
    oriented, fully oriented, oriented x3, oriented x4, alert and oriented, alert and oriented times three, A&Ox3, AAOx3,
    well oriented, oriented in all spheres, oriented to time and place, A&O to person place and time, awake and oriented x 3
  task: >-
    recall three objects, remember recent events, recall what was served at breakfast, state the date, give the month and year,
    retain new information, remember appointments, recall the words after five minutes, say what day it is, remember names,
    name the hospital we are in, recall the current president, remember conversations, learn a word list, recall the accident
  test: >-
    Logical Memory, the California Verbal Learning Test, the Hopkins Verbal Learning Test, the RAVLT, Visual Reproduction,
    the Wechsler Memory Scale, list learning, paired associate learning, the BVMT-R, three-word recall, the delayed memory index
executive:
  header: Judgment, Insight, Attention, Concentration, Insight and judgment, Executive function, Abstraction, Calculation
  symptom: >-
    inattention, poor concentration, difficulty concentrating, distractibility, poor judgment, executive dysfunction,
    lack of insight, anosognosia, slowed thinking, bradyphrenia, perseveration, acalculia, dyscalculia, disorganization,
    trouble multitasking, difficulty making decisions, indecisiveness, concrete thinking, attention problems, mental slowing,
    trouble focusing, difficulty managing finances, decreased concentration, impaired judgment, short attention span,
    problems with attention, difficulty planning, attentional deficits, trouble with calculations, cognitive slowing,
    loss of concentration, errors in paying bills, difficulty staying on task, poor safety awareness, slow processing
  ability: >-
    attention, concentration, judgment, judgement, insight, insight and judgment, attention span, attention and concentration,
    working memory, executive function, executive functioning, abstraction, abstract reasoning, abstract thinking, calculation,
    calculations, problem solving, processing speed, planning, organization, mental flexibility, set shifting, sequencing,
    sustained attention, divided attention, decision making, reasoning, safety awareness, proverb interpretation, arithmetic,
    mental control, response inhibition, money management, speed of information processing, concept formation, vigilance
  bad: inattentive, distractible, easily distracted, perseverative, concrete, mentally slowed, unfocused, slow to process information
  good: attentive, focused, insightful, alert and attentive
  task: >-
    spell WORLD backwards, do serial sevens, perform serial 7s, perform simple calculations, balance the checkbook, concentrate,
    manage the finances, pay the bills, stay on task, interpret proverbs, say the months in reverse, make change, multitask,
    plan ahead, make decisions, focus at work, sustain attention, add or subtract, keep track of the bank account, solve problems
  test: >-
    Trails B, the Trail Making Test, the Stroop test, the Wisconsin Card Sorting Test, Digit Span, digits backward, serial sevens,
    Similarities, Symbol Digit, Coding, the Tower test, the go/no-go task, the Continuous Performance Test, serial 3s
motor:
  header: Motor, Gait, Strength, Coordination, Coord, Station, Station and gait, Cerebellar, Tone, Balance, Motor exam, Swallowing
  symptom: >-
    weakness, focal weakness, muscle weakness, left-sided weakness, right arm weakness, leg weakness, RLE weakness, LUE weakness,
    tremor, resting tremor, intention tremor, tremors, falls, frequent falls, gait instability, unsteadiness, imbalance, ataxia,
    gait ataxia, truncal ataxia, rigidity, cogwheeling, cogwheel rigidity, bradykinesia, spasticity, hemiparesis, hemiplegia,
    paraparesis, quadriparesis, paralysis, foot drop, facial droop, facial weakness, dysarthria, slurred speech, dysphagia,
    difficulty swallowing, trouble walking, difficulty walking, clumsiness, incoordination, dysmetria, dysdiadochokinesia,
    pronator drift, apraxia, chorea, dystonia, myoclonus, dyskinesias, involuntary movements, shuffling gait, loss of balance,
    balance problems, gait disturbance, postural instability, micrographia, hypophonia, masked facies, freezing of gait,
    motor deficits, loss of strength, hypotonia, increased tone, past-pointing, asterixis, a limp, an antalgic gait, stumbling,
    dropping things, choking on liquids, loss of dexterity, a wide-based gait, athetosis, titubation, generalized weakness
  ability: >-
    gait, strength, muscle strength, motor strength, coordination, balance, tone, muscle tone, bulk and tone, gait and station,
    tandem gait, finger-to-nose, heel-to-shin, rapid alternating movements, fine motor control, grip strength, swallowing,
    motor function, motor exam, power, arm swing, dexterity, finger tapping, FNF, RAM, HKS, praxis, ambulation, articulation,
    postural stability, facial strength, cerebellar function, heel and toe walking, fine finger movements, motor speed
  bad: >-
    unsteady, ataxic, tremulous, clumsy, dysarthric, hemiparetic, bradykinetic, rigid, spastic, weak on the left, off balance,
    wheelchair bound, nonambulatory, paraplegic, weak in both legs, apraxic, uncoordinated, wobbly, shaky, flaccid on the right
  good: steady on the feet, well coordinated, independently ambulatory, strong in all four limbs
  task: >-
    walk, tandem walk, stand unassisted, climb stairs, rise from a chair, walk on heels and toes, swallow, button a shirt,
    lift the right arm, move the left leg, grip a cup, ambulate without help, move all four extremities, keep balance, open jars
  test: the Grooved Pegboard, the Timed Up and Go, the Berg Balance Scale, the pull test, the swallow study, finger-nose-finger testing
language:
  header: Language, Speech, Naming, Speech and language, Comprehension, Repetition, Fluency, Reading
  symptom: >-
    aphasia, expressive aphasia, receptive aphasia, global aphasia, dysphasia, word-finding difficulty, word finding problems,
    word-finding pauses, anomia, dysnomia, paraphasias, paraphasic errors, phonemic errors, semantic paraphasias, neologisms,
    circumlocution, agrammatism, alexia, agraphia, mutism, trouble finding words, difficulty with naming, language difficulty,
    language impairment, speech difficulty, difficulty speaking, nonfluent speech, halting speech, word substitutions, jargon,
    difficulty understanding speech, comprehension problems, loss of speech, language deficits, nonsensical speech, word salad,
    difficulty expressing thoughts, trouble reading, speech problems, reduced verbal output, Broca's aphasia, speech arrest
  ability: >-
    language, speech, naming, repetition, comprehension, fluency, verbal fluency, word finding, confrontation naming, reading,
    auditory comprehension, expressive language, receptive language, reading comprehension, word retrieval, verbal expression,
    speech and language, spontaneous speech, semantic fluency, phonemic fluency, category fluency, language function, grammar,
    naming and repetition, reading and writing, written expression, language skills, object naming, verbal output
  bad: aphasic, anomic, nonfluent, mute, dysphasic, nonverbal, dysfluent, globally aphasic, paraphasic, dysnomic
  good: fluent, articulate, fluent and conversant, well spoken
  task: >-
    name common objects, repeat a phrase, find the right word, follow a three-step command, read a sentence, write a sentence,
    speak in full sentences, understand spoken language, name a watch and a pen, get the words out, comprehend questions, speak
  test: the Boston Naming Test, animal naming, letter fluency, the COWAT, the Token Test, the Western Aphasia Battery, the BDAE
visuospatial:
  header: Visuospatial, Construction, Clock, Clock drawing, Visual-spatial skills, Visuoconstruction, Neglect
  symptom: >-
    getting lost, getting lost while driving, neglect, left neglect, hemineglect, hemispatial neglect, left-sided inattention,
    visuospatial deficits, visual-spatial difficulty, constructional apraxia, visual agnosia, prosopagnosia, simultanagnosia,
    spatial disorientation, poor depth perception, trouble judging distances, difficulty navigating, visuoperceptual problems,
    trouble recognizing faces, topographical disorientation, visuospatial dysfunction, constructional difficulty, wrong turns,
    becoming lost in familiar places, a poor sense of direction, visual perceptual deficits, difficulty copying figures
  ability: >-
    visuospatial function, visuospatial skills, visual-spatial ability, construction, constructional ability, clock drawing,
    figure copy, visual perception, depth perception, spatial awareness, sense of direction, visuoconstruction, navigation,
    constructional praxis, face recognition, visuoperceptual skills, cube copy, spatial perception, visual-spatial processing,
    visuoconstructional skills, visual organization, copying of designs, spatial relations, perceptual skills, visual construction
  bad: lost in familiar places, spatially disoriented, neglectful of the left side, often lost on the road
  good: spatially aware, good with directions
  task: >-
    draw a clock, copy a cube, copy intersecting pentagons, find the way home, copy a complex figure, recognize faces,
    judge distances, read a map, navigate familiar routes, set the hands on a clock, bisect a line, copy geometric designs,
    find the car in a parking lot, place the numbers on a clock face, draw a house, find the bathroom at home, copy a drawing
  test: the Rey figure copy, Block Design, Judgment of Line Orientation, the clock drawing test, the Hooper, line bisection
neuropsychiatric:
  header: Mood, Affect, Psychiatric, Psych, Behavior, Mood and affect, Thought content, Psychological
  symptom: >-
    depression, anxiety, depressed mood, low mood, sadness, irritability, agitation, aggression, apathy, hallucinations,
    visual hallucinations, auditory hallucinations, delusions, paranoia, psychosis, mood swings, personality change, panic attacks,
    suicidal ideation, homicidal ideation, suicidal thoughts, crying spells, anhedonia, disinhibition, emotional lability, mania,
    nervousness, hopelessness, social withdrawal, behavioral changes, angry outbursts, flat affect, blunted affect, dysphoria,
    compulsions, obsessive thoughts, impulsivity, loss of interest, excessive worry, combativeness, mood changes, euphoria, SI/HI,
    tearfulness, depressive symptoms, psychotic symptoms, inappropriate behavior, hearing voices, feelings of worthlessness,
    behavior problems, lack of motivation, ideas of reference, temper tantrums, self-harm, racing thoughts, abulia, hostility
  ability: mood, affect, mood and affect, behavior, personality, emotional state, impulse control, thought content, reality testing
  bad: >-
    depressed, anxious, agitated, irritable, apathetic, paranoid, delusional, tearful, combative, withdrawn, suicidal, psychotic,
    labile, manic, aggressive, sad, nervous, dysphoric, disinhibited, hostile, despondent, hallucinating, belligerent, moody
  good: euthymic, in good spirits, cheerful, in a good mood, happy and even-tempered, emotionally stable
  task: enjoy things, control the temper, stop worrying
  test: the Beck Depression Inventory, the Geriatric Depression Scale, the PHQ-9, the GAD-7, the Neuropsychiatric Inventory
sleep:
  header: Sleep, Sleep pattern, Sleep history, Sleep quality
  symptom: >-
    insomnia, snoring, loud snoring, sleep apnea, obstructive sleep apnea, witnessed apneas, daytime sleepiness, hypersomnia,
    excessive daytime somnolence, restless legs, nightmares, dream enactment, sleepwalking, difficulty sleeping, poor sleep,
    trouble falling asleep, difficulty staying asleep, early morning awakening, frequent awakenings, sleep disturbance, cataplexy,
    fragmented sleep, unrefreshing sleep, periodic limb movements, night terrors, sleep paralysis, sleep problems, parasomnias,
    sleeplessness, nocturnal awakenings, day-night reversal, REM sleep behavior, sleep-disordered breathing, gasping at night,
    sleep attacks, oversleeping, disrupted sleep, decreased sleep, restless sleep, obstructive hypopneas, daytime drowsiness
  ability: sleep, sleep quality, sleep pattern, sleep efficiency, sleep maintenance, sleep-wake cycle, nighttime sleep, sleep habits
  bad: sleepless, sleepy during the day, a poor sleeper, a loud snorer, up all night, hypersomnolent, not sleeping, sleeping poorly
  good: sleeping well, a sound sleeper, well rested, sleeping through the night
  task: sleep, fall asleep, stay asleep, sleep through the night, stay awake during the day, get back to sleep
  test: polysomnography, the Epworth Sleepiness Scale, the overnight sleep study, the MSLT, actigraphy
other:
  header: >-
    General, Neuro, Neurologic, Neurological, MS, Mental status, CN, Constitutional, Musculoskeletal, HEENT, Extremities, ROS, HPI, HX,
    CC, Exam, Impression, Assessment, Subjective, Objective, Course, Findings, Review of systems, Chief complaint, Summary, Plan,
    History of present illness, Mental status examination, Physical examination, Hospital course, Social history, Results, CNS
  symptom: >-
    headache, headaches, dizziness, vertigo, lightheadedness, numbness, tingling, paresthesias, sensory loss, diplopia, blurred vision,
    vision loss, a visual field cut, hemianopia, nystagmus, ptosis, tinnitus, hearing loss, seizures, syncope, loss of consciousness,
    confusion, cognitive decline, cognitive impairment, altered mental status, mental status changes, lethargy, fatigue, malaise,
    fever, chills, night sweats, weight loss, nausea, vomiting, diarrhea, constipation, abdominal pain, chest pain, palpitations,
    shortness of breath, dyspnea on exertion, orthopnea, cough, wheezing, edema, rash, itching, back pain, neck pain, joint pain,
    joint stiffness, myalgias, urinary incontinence, urgency, nocturia, dysuria, hematuria, heartburn, poor appetite, hyperreflexia,
    clonus, a Babinski sign, papilledema, photophobia, neck stiffness, bruising, swelling, sore throat, hoarseness, anosmia,
    dry mouth, melena, hemoptysis, claudication, ST depression, a depressed fracture, cortical atrophy, head trauma, tenderness,
    respiratory depression, rebound or guarding, abdominal rigidity, a weak stream, erectile dysfunction, cramps, acute distress
  ability: >-
    sensation, vibration sense, proprioception, light touch, pinprick, hearing, vision, visual acuity, visual fields, reflexes,
    deep tendon reflexes, appetite, energy, range of motion, extraocular movements, pupillary response, cranial nerves, smell,
    bladder control, bowel function, renal function, air entry, pulses, capillary refill, cognition, overall cognitive function,
    hygiene, grooming, eye contact, nutrition, oral intake, skin turgor, wall motion, systolic function, fluid balance, rectal tone
  bad: >-
    confused, lethargic, obtunded, comatose, dizzy, febrile, hypertensive, nauseated, short of breath, pale, obese, incontinent, tired,
    hard of hearing, dehydrated, anemic, tachycardic, diaphoretic, cachectic, disheveled, demented, encephalopathic, unresponsive
  good: alert, awake, afebrile, cooperative, pleasant, well nourished, well groomed, comfortable, in no acute distress, well developed
  task: >-
    void, tolerate the medication, afford the prescription, attend the visit, hear a whisper, read the eye chart, lie flat,
    feel the monofilament, lose weight, quit smoking, complete the MRI, return to work, keep food down, give a urine sample
  test: the MMSE, the MoCA, the EEG, the brain MRI, the EMG, the lumbar puncture, the audiogram, neuropsychological testing, the CBC
diseases: >-
  hypertension, diabetes, hyperlipidemia, COPD, asthma, GERD, hypothyroidism, atrial fibrillation, CAD, CHF, osteoarthritis, gout,
  dementia, Alzheimer's disease, Parkinson's disease, stroke, migraine, epilepsy, multiple sclerosis, breast cancer, anemia, glaucoma,
  depression, anxiety, insomnia, sleep apnea, bipolar disorder, essential tremor, restless legs syndrome, schizophrenia, falls, ADHD
