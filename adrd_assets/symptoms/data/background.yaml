# Model-written terms from the rest of medicine, by the part of a note that they stand in. None belongs to a domain.
# Each part has: headers; findings that are present or absent; descriptions that stand alone.
heart:
  - Heart, Cardiovascular, CV, Cardiac, Cor, CVS, Vascular, Pulses
  - murmurs, rubs, gallops, clicks, thrills, heaves, an S3, an S4, a systolic ejection murmur, carotid bruits, jugular venous distention, JVD, palpitations, angina, orthopnea, claudication, ectopy, varicosities, chest pressure, an irregular rhythm, a displaced PMI, tachycardia, bradycardia, exertional dyspnea
  - regular rate and rhythm, RRR, normal S1 and S2, irregularly irregular, pulses 2+ and symmetric, capillary refill brisk, heart sounds distant, carotid upstrokes full, PMI nondisplaced, pedal pulses weak, precordium quiet, grade 2/6 at the apex
chest:
  - Lungs, Chest, Respiratory, Pulmonary, Resp, Breasts, Thorax
  - wheezes, rales, rhonchi, crackles, stridor, retractions, cough, sputum, hemoptysis, pleuritic pain, dullness to percussion, accessory muscle use, nipple discharge, breast lumps, an effusion, infiltrates, shortness of breath, egophony
  - clear to auscultation, CTA bilaterally, good air movement, breath sounds diminished at the bases, unlabored, symmetric expansion, resonant throughout, prolonged expiratory phase, poor air entry, coarse
abdomen:
  - Abdomen, GI, Gastrointestinal, Abd, Rectal, Abdominal exam
  - masses, organomegaly, hepatosplenomegaly, guarding, rebound, hernias, ascites, distention, heartburn, melena, hematochezia, hematemesis, bloating, jaundice, hemorrhoids, diarrhea, constipation, epigastric tenderness, abdominal rigidity, reflux, gallstones, poor gastric emptying, cramping, a change in bowel habits, ileus
  - soft, nontender, nondistended, benign, obese, scaphoid, protuberant, bowel sounds present, hypoactive bowel sounds, guaiac negative, liver edge palpable, well-healed midline scar, stool brown, tympanitic, flat
urinary:
  - GU, Genitourinary, Pelvic, Genitalia, Gyn, Urologic, Renal, Obstetric
  - dysuria, hematuria, urgency, frequency, nocturia, hesitancy, a weak stream, incontinence, flank pain, CVA tenderness, discharge, prolapse, adnexal masses, stones, erectile dysfunction, retention, spotting, heavy menses, prostate nodules, a hydrocele, dribbling, contractions, hot flashes
  - normal external genitalia, testes descended, prostate smooth and enlarged, cervix closed, uterus anteverted and mobile, circumcised, catheter draining clear urine, mucosa atrophic, voiding well, meatus patent, fetal movement good
head:
  - HEENT, Head, Eyes, Ears, Nose, Throat, ENT, Mouth, Oropharynx, Oral cavity, Sinuses, Fundi, CN, Cranial nerves
  - icterus, conjunctival injection, exudates, erythema, oral lesions, thrush, rhinorrhea, epistaxis, otalgia, cerumen, papilledema, hemorrhages, cataracts, proptosis, double vision, blurring, floaters, photophobia, sore throat, congestion, septal deviation, sinus tenderness, a scalp laceration, an abrasion, dental caries, nystagmus, jaw clicking, ringing in the ears, visual complaints, eye pain, a field cut, tonsillar swelling
  - normocephalic, atraumatic, NC/AT, PERRLA, EOMI, extraocular movements intact, EOM full, pupils equal and reactive, sclerae anicteric, conjunctivae pink, TMs clear, nares patent, mucous membranes moist, dentition poor, edentulous, discs sharp, visual fields full to confrontation, acuity 20/30 OU, hearing grossly intact, gaze conjugate, corneal reflexes present, facial sensation intact, clear, wears glasses
neck:
  - Neck, Lymphatic, Nodes, Thyroid, Endocrine, Hematologic, Heme, Immunologic
  - lymphadenopathy, thyromegaly, a goiter, nodules, bruits, meningismus, adenopathy, heat intolerance, cold intolerance, polyuria, polydipsia, easy bruising, bleeding, anemia, night sweats, swollen glands, hay fever, neck stiffness, hair loss
  - supple, trachea midline, full range of motion, thyroid not enlarged, shotty nodes, nonpalpable, symmetric
limbs:
  - Extremities, Musculoskeletal, Back, Spine, MSK, Ext, Joints, Knee, Shoulder, Hip, Foot, Ortho
  - clubbing, cyanosis, edema, deformity, crepitus, effusion, synovitis, scoliosis, kyphosis, joint pain, joint swelling, morning stiffness, paraspinal spasm, point tenderness, myalgias, arthralgias, calf tenderness, ligamentous laxity, a bunion, trigger points, low back pain, sciatica, a fracture, impingement, locking, ulcers, contusions
  - warm and well perfused, range of motion full, flexion limited by pain, straight leg raise negative, Lachman negative, Homans sign negative, stable to varus and valgus stress, neurovascularly intact, compartments soft, tender over the joint line, trace pitting, alignment satisfactory
skin:
  - Skin, Integumentary, Derm, Wound, Incision, Nails
  - rashes, lesions, petechiae, ecchymoses, pruritus, moles, hives, drainage, induration, breakdown, cellulitis, eczema, pallor, scaling, acne, a pressure sore, boils, redness, fluctuance, dehiscence
  - warm and dry, intact, good turgor, poor turgor, clean and dry, healing well, granulating, tanned, staples in place, diaphoretic
senses:
  - Sensory, Sensation, Reflexes, DTRs, Neuro, Neurologic
  - numbness, tingling, paresthesias, headaches, seizures, vertigo, syncope, a sensory level, hyperreflexia, areflexia, Babinski signs, burning pain, dizziness, blackouts, hemisensory loss, neuralgia, loss of smell
  - intact to light touch and pinprick, vibration reduced at the toes, proprioception intact, reflexes 2+ and symmetric, toes downgoing, plantar responses flexor, ankle jerks absent, decreased in a stocking distribution
general:
  - General, Constitutional, Vitals, Vital signs, Gen, Appearance, Gen exam, Physical examination, Growth, Nutrition
  - fever, chills, sweats, weight loss, weight gain, fatigue, malaise, tiredness, acute distress, dehydration, cachexia, obesity, short stature, sick contacts, recent travel, trauma, pain
  - well developed, well nourished, well groomed, afebrile, in no acute distress, appears stated age, thin, overweight, chronically ill appearing, nontoxic, comfortable, unremarkable, noncontributory, otherwise negative, BP 138/76, pulse 72, respirations 16, temperature 98.4, saturation 96% on room air, weight 171 pounds, stable, as above
tests:
  - Labs, Laboratory data, Imaging, Findings, Data, Studies, Results, X-ray, CT, MRI, EKG, Pathology, Urinalysis, Cultures, Echo
  - leukocytosis, hyponatremia, proteinuria, bacterial growth, ST depression, Q waves, cardiomegaly, free air, hydronephrosis, an acute infarct, midline shift, mass effect, enhancement, foraminal narrowing, disc bulging, spondylosis, white matter changes, atrophy, malignant cells, atypia, stenosis, regurgitation, wall motion abnormality, a depressed ejection fraction, osteopenia, metastases, calcification, resistant organisms
  - hemoglobin 11.2, white count 7.4, platelets 210, sodium 139, potassium 4.1, creatinine 1.3, glucose 142, INR 2.4, TSH normal, A1c 7.8, LDL 118, troponin negative, sinus rhythm, ejection fraction 55%, margins clear, pending, unchanged from the prior study, within normal limits, B12 low normal, CSF acellular, ventricles normal in size
care:
  - Plan, Recommendations, Hospital course, Treatment, Assessment, Disposition, Social history, Follow-up, Procedure, Interval history
  - complications, side effects, blood loss, transfusions, tobacco use, alcohol use, new medications, hospitalizations, infection, recurrence, an allergic reaction, missed doses, surgeries, questions
  - continue the current regimen, recheck in three months, return as needed, started on intravenous antibiotics, heparin for thrombosis prophylaxis, tolerated the procedure well, taken to the operating room, adhesions were divided, consent was obtained, risks and benefits were explained, the dose was doubled, refills were sent, counseled on diet and carbohydrate counting, a colonoscopy is due, referred to cardiology, discharged home in good condition, has not been taking the pills regularly, was switched to an inhaler, completed six cycles of chemotherapy, the cast was removed, injected with steroid and lidocaine, lives with a daughter, retired from the railroad, married with three children, quit smoking years ago, plays golf on weekends, woke early that morning to go fishing, was seen at an outside hospital, records were requested, agrees with this plan, pain is 4/10 and eases with oxycodone, sugars have been running high, was placed on phenytoin, shots are up to date, I will call with the results, surgery would relieve pressure on the nerve, thank you for this referral
