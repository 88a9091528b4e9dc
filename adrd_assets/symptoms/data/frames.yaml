# Model-written frames for the terms of lexicon.yaml. [a|b] is a choice. A slot takes one term or a list of them:
# {symptom+} terms are impaired, {symptom-} intact, and {symptom} says nothing. {task1+} takes exactly one.
clauses:
  - "{who} [has|reports|complains of|endorses|describes|notes|admits to|c/o|continues to have|has developed|has been having|has noticed|suffers from|is troubled by|has had|also has|does have|does report] {symptom+}{when}"
  - "{who} [presents|presented|comes in|was admitted|was referred|is seen today|returns] [with|for evaluation of|because of|with complaints of|due to|for] [|progressive |worsening |new |acute onset of |increasing |episodic ]{symptom+}{when}"
  - "{who} [presents with|presented with|has|was seen for|gives] a [2|3|6|10|two|four|several|one][-| ][day|week|month|year] [history of|h/o] [|progressive |worsening |intermittent ]{symptom+}"
  - "[there is|there was|exam shows|examination revealed|testing demonstrated|positive for|notable for|findings include|symptoms include|this was accompanied by|associated symptoms are|significant for|results are consistent with] [|mild |moderate |marked |some |subtle |severe |slight |profound ]{symptom+}"
  - "[|mild |moderate |severe |persistent |worsening |+ |occasional |chronic ]{symptom+}[| is present| was noted| is evident| was observed|, unchanged|, improving|, of unclear cause| persists]"
  - "[his|her|the] {symptom1+} [has improved|is somewhat better|has not improved|has not changed|is no better|is getting worse|continues|has progressed|did not respond to treatment|is worse in the evening|began last spring|interferes with work|is likely multifactorial]"
  - "[his wife|her husband|the family|her daughter|his son|the nurse|staff|her mother|a coworker] [has noticed|reports|describes|is concerned about|noted|brought the patient in for] {symptom+}{when}"
  - "{who} [denies|denied|has no|has not had|reports no|does not have|has not noticed|does not report|is without|denies any|has never had|does not complain of|is not having any|has had no|specifically denies|is free of] {symptom-}"
  - "[no|negative for|there is no|there was no|no evidence of|without|no signs of|no complaints of|no associated|there has been no|neg for|no recent|no significant|no obvious|I see no|testing did not reveal|this was not associated with] {symptom-}"
  - "{symptom-} [is denied|was not observed|is absent|were not present|was not seen|are not reported|: none|: negative]"
  - "[no|there is no|he has no|she denies|he denies any|she has not had any] [difficulty with|problems with|trouble with|change in|impairment of|deficits in|decline in] {ability-}"
  - "[|his |her |the patient's ]{ability-} [is|was|are|were|appears|seemed|remains|] [|grossly |entirely |relatively |otherwise ][intact|normal|good|fair|preserved|within normal limits|WNL|unremarkable|adequate|average|unimpaired|fine|excellent|not impaired|unaffected|spared|appropriate|okay|in the average range|above average|within expectations]"
  - "[normal|intact|good|he has good|she has normal|with preserved|she shows fair|he demonstrated adequate|testing showed average] {ability-}"
  - "[|his |her |the patient's ]{ability+} [is|was|are|were|appears|seemed|remains|] [|mildly |moderately |severely |markedly |somewhat |very |quite ][impaired|poor|reduced|decreased|limited|diminished|abnormal|deficient|compromised|defective|affected|worse|below average|disturbed|declining]"
  - "[|his |her ]{ability+} [is not good|is not normal|has declined|has deteriorated|is not what it was|has gotten worse|is a problem|is questionable|was below expectations|fell in the impaired range|was borderline|is terrible|has been slipping|was at the 2nd percentile]"
  - "[poor|impaired|decreased|reduced|he has poor|she has limited|deficits in|difficulty with|he has trouble with|she has problems with|testing showed impairment of|there is a decline in|she reports changes in|there were relative weaknesses in|he struggles with|significant deficits were seen in] {ability+}"
  - "{ability1-}[:| -] [intact|normal|good|WNL|fair|unremarkable|OK|nl]"
  - "{ability1+}[:| -] [poor|impaired|limited|reduced|abnormal|decreased]"
  - "{who} [is|was|appears|seems|has become|has been|remains|became|was found to be|is noted to be] [|very |somewhat |mildly |increasingly |quite |more |often ]{bad+}{when}"
  - "{who} [is|was|appears|remains] {good-}"
  - "{who} [is|was] {good-} but {bad+}"
  - "{who} [is not|was not|does not appear|has not been|does not seem|denies being] {bad1-}"
  - "{who} [cannot|could not|is unable to|was unable to|is no longer able to|was not able to|struggles to|failed to|can't|finds it hard to|could barely|has lost the ability to|needs help to] {task+}"
  - "[unable to|could not|inability to|cannot] {task+}"
  - "{who} [can|could|is able to|was able to|is still able to|can still|can easily] {task-}[| without difficulty| with no trouble| normally]"
  - "[performance on|her score on|his score on|the result of] {test+} was [impaired|severely impaired|abnormal|defective|well below expectation|at the 1st percentile|in the impaired range|poor|two standard deviations below the mean]"
  - "[performance on|her score on|his score on|the result of] {test-} was [normal|average|within normal limits|intact|in the average range|in the normal range|unremarkable]"
  - "[on|across] [a task|measures|tests|a brief measure] [of|assessing|that involved|requiring] {ability-}, [he|she|Ms. A|Mr. B] [performed|scored|tended to perform] [within expected limits|in the average range|in the average to high average range|as expected for age|well|within normal limits]"
  - "[on|across] [a task|measures|tests|a brief measure] [of|assessing|that involved|requiring] {ability+}, [he|she|Ms. A|Mr. B] [performed|scored|tended to perform] [below expected limits|in the borderline range|in the mildly impaired range|in the extremely low range|poorly|far below peers]"
  - "[the results|her performances|these findings|his scores|the evaluation] [suggested|revealed|indicated|were notable for] [some weaknesses|deficits|notable difficulties|mild impairment|a decline] in {ability+}[|, with relative preservation of {ability-}|, in the context of average {ability-}]"
  - "[this|the pattern|the decline|his presentation] [may be related to|is likely secondary to|could be explained by|is complicated by] [his|her|the ongoing|the patient's untreated|the above noted] {symptom+}"
  - "[with regard to|in terms of|as for|regarding] {ability1-}, {who} [has no complaints|denies any changes|is doing well]"
  - "[with regard to|in terms of|as for|regarding] {ability1+}, {who} [reports problems|has noticed a decline|continues to struggle|is doing poorly]"
# These say nothing about the patient's present state, and their scope would run on into a joined clause.
whole:
  - "[his|her|the patient's] [mother|father|brother|sister|aunt|uncle|grandmother|grandfather|son|daughter|cousin] [had|has|suffered from|developed|was treated for|died with|also has] {symptom}[| in old age| at 70| for years]"
  - "[family history is positive for|there is a family history of|no family history of|FHX:|FAMILY HISTORY:|family history is negative for|several relatives have] [{symptom}|{disease}]"
  - "[past medical history is significant for|PMH:|PAST MEDICAL HISTORY:|history of|h/o|PROBLEM LIST:|he has a past history of|her medical history includes|comorbidities include] {disease}, {disease}"
  - "[call if there is|return for any|watch for|monitor for|seek care in case of|she was told to report any|he should go to the ER if he develops|we will screen for|we will assess for|she is at risk of|to prevent|rule out|precautions were given for|if he has] {symptom}"
  - "[side effects include|risks include|this drug can cause|we discussed the risk of|I warned of possible|complications such as|the disease may eventually lead to|patients often develop|she understands the possibility of|risks were explained, including but not limited to] {symptom}"
  - "[tests administered:|we will obtain|the battery included|I have ordered|she will be scheduled for|he was given|next visit we will repeat|measures used were] {test}"
  - "{ability} [was not tested|could not be assessed|will be evaluated|testing was deferred|will be monitored|was not formally examined|should be rechecked in a year]"
  - "{ability1}: [unable to assess|not tested|deferred|cannot be determined|unable to examine|not evaluated|could not be obtained|pending]"
  - "[we will assess|therapy will address|the goal is to improve|exercises were given for|referred for testing of|this test measures|education was provided about|recommend training in|we will keep an eye on] {ability}"
  - "[goal:|the patient will|in four weeks she will be able to|long-term goal is to|he will be asked to|she was instructed to] {task1}"
  - "[as a child|twenty years ago|in college|in 1985|many years ago|after surgery in 1998] [he|she] had [an episode of|a bout of|transient] {symptom1}[, which resolved completely| that cleared| with full recovery|]"
  - "[MEDICATIONS:|MEDS:|current medications are] [Ambien|trazodone|Ativan|Zoloft|Aricept|primidone|melatonin|Seroquel|Tylenol] [5|10|25|50] mg [p.r.n.|as needed for|for] {symptom1}"
who: [he, she, he, she, the patient, the patient, patient, pt, Mr. Doe, Ms. A, this 71-year-old woman, this 58 y/o RHM, this 64 y/o RHF]
when: ["", "", "", "", " for the past year", " over the last six months", " since March", " at times", " in recent weeks", " since the accident", " on 4/12/96", " for 3 days", " which is getting worse", " that began two years ago", " since the last visit"]
leads:
  - "[On examination|On exam today|At this visit|Currently|In addition|However|Overall|At that time|On admission|Since then|Of note|Otherwise|Over the past several months|By report|On 3/14/95|In summary|On review of systems|During the interview|At follow-up],"
  - "[The patient|She|He|His wife|Her daughter|Her husband|The family] [states|reports|says|feels|notes|tells me|indicated|admits|mentioned] that"
  - "According to [his wife|her son|the family|the records|the patient],"
  - "[It is noted that|It appears that|I think|My impression is that|It was reported that]"
introductions:
  - "[The patient is a|This is a|This is a pleasant|Ms. X is a|Mr. Y is a] [45|59|66|72|78|84]-year-old [|right-handed |white |married |retired ][man|woman|male|female|gentleman|lady][| with {disease}| with a history of {disease}] who"
  - "This [37|52|68|75] y/o [RHM|RHF|LHM|LHF][| with a h/o {disease}]"
joins: [", and ", " and ", "; ", ", but ", ". ", ", although ", ", ", "; however, ", ", while "]
relatives: [His brother, Her sister, Her mother, His father, An uncle, Her grandmother, One of his cousins]
asides: [Discussed with the family., See above., Not tested., Deferred., Will recheck next visit., His wife was present., Labs are pending., Unable to assess.]
