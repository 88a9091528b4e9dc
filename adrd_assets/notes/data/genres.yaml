# Each kind of document, written about each subject in turn, so that only the kind differs between them.
subjects: [brain, heart, stomach, knee, kidney, eye]
genres:
  operation:
    - >-
      Preoperative diagnosis {} disease. Postoperative diagnosis same. Procedure performed {} surgery. Anesthesia
      general. Estimated blood loss minimal. Complications none. After informed consent the patient was brought to the
      operating room, placed supine on the table, and prepped and draped in the usual sterile fashion.
    - >-
      An incision was made and carried down by sharp and blunt dissection to the {}. The instrument was inserted and
      advanced, and then removed. Hemostasis was achieved with cautery. The wound was irrigated and closed with sutures
      and a dressing was applied. The patient tolerated the procedure well and went to the recovery room.
  consultation:
    - >-
      Chief complaint {} trouble. History of present illness. The patient is a pleasant person who presents today with
      symptoms that began some months ago. They report it has been getting worse and deny other complaints. Past
      medical history, medications, allergies, family history and social history were reviewed.
    - >-
      Review of systems otherwise negative. Physical examination. Vital signs are stable. They are well developed and
      in no acute distress. Assessment and plan. The patient has a history of {} symptoms. We discussed the options,
      will continue current medications and order tests, and I will see them back in the clinic for follow up.
  imaging:
    - >-
      Exam scan of the {} with and without contrast. Technique multiple axial images were obtained. Comparison is made
      with the prior study. Findings. The {} is normal in size and appearance. There is no evidence of abnormality.
      The visualized structures are unremarkable. Impression negative study.
  discharge:
    - >-
      Admitting diagnosis {} disease. Discharge diagnosis same. Hospital course. The patient was admitted from the
      emergency room, treated and improved during the stay. They were discharged home in stable condition. Discharge
      medications and instructions were given.
