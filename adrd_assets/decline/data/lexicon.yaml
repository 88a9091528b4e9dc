# Regular expressions over lower-case words and punctuation marks, one space apart, with hyphens and apostrophes dropped.
# Each matches whole words. At any place the first that matches wins. A list only names a kind of phrase: what that kind
# is worth, and beside which others, is learned from the labelled sections.

# A word one slip of the keyboard away from one of these is read as that word.
spellings: [memory, dementia, alzheimers, alzheimer, cognitive, cognition, forgetful, forgetfulness, impairment, impaired,
  remember, remembering, donepezil, aricept, namenda, memantine, rivastigmine, galantamine, razadyne, exelon]
not_slips: [cognation]
numbers: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11,
  twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20,
  thirty: 30}

# A section is scored by its strongest cue.
cues:
  lookalike:
    - memory (\d settings?|foam|card|stick|[bt] cells?|cells?)|(device|muscle|shape|meter|pump|glucometer) memory
    - cognitive (behaviou?r\w*|processing)( therapy)?|pseudo ?dementia|dementia praecox
    - (dietary|diet|food|hour|product|device|manufacturer\w*|radiation) recall|recall (colonoscopy|mammogram|letter|list|visit)
    - \d{1,3}(\.\d+)? mci|mci (of )?(tc|technetium|thallium|fdg)
  drug:
    - aricept\w*|donepezil\w*|adlarity|namenda\w*|memantin\w*|ebixa|axura|namzaric|exelon|rivastigmin\w*
    - galanth?amin\w*|razadyne|reminyl|zunveyl|benzgalantamine|cognex|tacrine
    - lecanemab|leqembi|donanemab|kisunla|aducanumab|aduhelm|(acetyl)?cholinesterase inhibitors?|anti ?amyloid
  disease:
    - dementias?|demented|dementing|dementiform|alt?z\w*m\w*rs?|alz|sdat|eoad|senility|senile (brain|changes|psychosis)
    - (mild|minor) cog(nitive)? (impairment|disorder)|n?a?mci|(neuro ?cognitive|amnestic) (disorder|syndrome)|(major|mild) ncd
    - lewy( bod(y|ies))?|dlb|lbd|(bv)?ftl?d|fronto ?temporal (lobar )?(degeneration|disease)|picks disease|binswangers?
    - progressive (non ?fluent )?aphasia|(sv|lv|nfv)ppa|posterior cortical atrophy|organic brain (syndrome|disease)
    - g 30(\.\d)?|g 31\.(84|83|0\d?)|f 0[1-3]\.\d+|331\.(0|83|82)
    - (probable|possible|onset|mild|moderate|severe|advanced|early|stage|prodromal|due to|dx|mixed|likely) ad(?! lib| hoc)|((?<=history of )|(?<=h / o ))ad
  deficit:
    - (memory|stm) (loss(es)?|problems?|difficult\w+|impair\w+|deficits?|disturbances?|decline|lapses?|issues?|troubles?|complaints?|concerns?|changes?|dysfunction|disorders?|deterioration|failure|symptoms|slips)
    - loss of (\w+ ){0,2}memory|forgetful\w*|absent ?minded\w*|stml|senior moments?
    - (neuro ?)?(cog|cognitive(ly)?|intellectual) (and \w+ )?(declin\w+|impair\w+|deficits?|dysfunction|difficult\w+|problems?|changes?|complaints?|concerns?|issues?|loss|disorders?|deteriorat\w+|symptoms|slowing|disturbances?|compromise|troubles?|failure|worsening)
    - (failing|slipping|declining) mentally|mental(ly)? (declin\w+|deteriorat\w+)|executive dysfunction|dysexecutive
  sign:
    - (gets?|got|getting|gotten|becom\w+|became|been|was) (\w+ )?lost(?! to)|(los\w+|find\w*) (his|her|the|their) way
    - repeat\w* (himself|herself|themselves|(the same )?(questions|stories))|same (questions?|stor(y|ies))|repetitive (question\w*|stories)
    - misplac(es|ing)|misplaced (his|her)|los(es|ing) (things|items|(his|her) (keys|belongings|train|purse|wallet))|wander(s|ing|ed)?(?! atrial| eye| baseline| pacemaker| spleen)|sun ?down\w*
    - (le(ft|aves|aving)) the (stove|oven|burners?|gas|water|tap)|(not|longer|longer able to|fails? to|unable to|cannot|trouble|difficulty) recogni[sz]\w+
    - (not as|less) sharp|(unpaid|missed|late|paying|pay|pays) (\w+ )?bills?|bills? (payments?|unpaid)
    - ask\w* (\w+ ){0,5}(repeatedly|over and over|again and again)|same things?|over and over|(in )?(odd|strange|unusual) places|scams?|scammed
    - (no idea|(does not|doesnt|did not|didnt) know|(cannot|could not|unable to) (name|give|state|say|tell)) (\w+ ){0,2}(year|month|season|president|address|age|children|grandchildren)
    - (cannot|no longer|unable to|trouble|difficulty) (\w+ )?(plan\w*|figur\w+ out|sequenc\w+|keep\w* track|learn\w*|manag\w+ (his|her) (money|affairs|medic\w+|pills))
    - mix\w* up (\w+ )?(pills|medic\w+|names|dates|days)
  service:
    - (memory|cognitive|dementia) (disorders? )?(clinic|care|unit|center|centre|service|neurology|specialist|rehab\w*|therapy|aids?)
    - neuro ?psych(olog\w+|ometric)?|neuro ?degenerat\w+|(neuro ?)?cognitive (test\w*|eval\w*|assess\w*|screen\w*|work ?up|exam\w*)
  test:
    - s?mmse|folstein|mini ?mental|moca|montreal cognitive|slums|st \. louis university mental|rudas|bims|ace (iii|r)|addenbrookes?
    - short test of mental status|kokmen|mini ?cog|cdr|clinical dementia rating|(mattis )?dementia rating scale|ad 8|ad8|iqcode|amts|6 cit|gpcog|short blessed|fast (stage|score)
  amnesia:
    - amnes\w+|confabulat\w+|(no|little|last) (memory|recollection|recall) (of|for|was|is)
  memory:
    - memory|memories|stm
  cognition:
    - (neuro ?)?cognit\w+|cog|intellect|intellectual (function\w*|abilit\w+)|mental (abilit\w+|facult\w+|sharpness|function\w*|capacity|acuity)
  blank:
    - (not|cannot|cant|doesnt|didnt|couldnt|unable to|not able to) (\w+ly |quite |even )?(remember|recall|recollect)|forgot|forgotten
  forgets:
    - forgets?|forgetting|remembering|recalling|retain\w* (new|anything|information|what)
  remembers:
    - remember(s|ed)?|recall(s|ed)|recollect\w*|(to|can|could|will|may) recall
  recall:
    - recall
  skill:
    - word (finding|retrieval|searching)|find\w* (the |his |her )?(right |correct )?words?|anomi[ac]|executive( function\w*| skills)?
    - clock( draw\w*| test)|(draw\w*|drew) (a |the )?clock|visuo ?spatial|thinking|problem solving|reasoning|checkbook|finances
  vague:
    - confus\w+|disorient\w+|muddled|oriented (only )?(to (name|self|person) only|x 1|times 1)|(poor|unreliable) historian|mentation

# What may stand around a cue. The list is matched only in a section that has one.
context:
  idiom:
    - not only|no (change|improvement|better|benefit|doubt) (in|of|that)|no better|non ?contributory|family (practice|physician|doctor|medicine)
    - if (at all|anything)|not improv\w+|(normal|low) pressure|(well|clear|good) (known|developed|nourished|to auscultation)|as well|heart failure|hard of hearing|low back|(weight|hearing|vision|visual|blood|hair|sensory) loss
  family_history:
    - (family|fam|familial|maternal|paternal) (medical |psychiatric |and social |/ social )?(history|hx|h / o)|fhx?|fmhx?|f / h|runs? in|in (the|his|her) family
  informant:
    - (per|according to|by) (the |his |her |patients |pts )*(wife|husband|spouse|daughters?|dtr|sons?|family|sister|brother|niece|nephew|caregivers?|partner|children|staff)
    - (wife|husband|spouse|daughters?|dtr|sons?|family( members)?|sister|brother|niece|nephew|caregivers?|partner|children|staff|friends?|coworkers) (\w+ ){0,2}?(report\w*|stat(es?|ed)|says?|said|not(es?|ed|ices?|iced)|feels?|felt|thinks?|believes?|describ\w+|seen|sees|observ\w+|concerned|worried|adds?|mention\w+|confirm\w*|call\w+|tells?|relat(es|ed)|br(ings?|ought)|agrees?|endorses?|indicates?)
  carer:
    - (car(es?|ing|ed)|caregiver|caretaker|carer|care giver) (for|of|to) (his|her|a|an)|(takes?|taking|took) care of|look\w* after|nursed|caregiver (stress|burden|strain)|works? (as|in|at|with)|volunteer\w*|(other|fellow) (residents|patients)|people with|visits (his|her)
  relative:
    - (grand ?)?(mother|father|parent)s?|mom|dad|grandma|grandpa|[mp]g[mf]|sisters?|brothers?|siblings?|aunts?|uncles?|cousins?|relatives?|twin
  spouse:
    - wifes?|husbands?|spouses?|partners?
  companion:
    - daughters?|sons?|friends?|neighbou?rs?|roommates?|children|family
  who:
    - who|whose|whom
  owner:
    - (patients|pts)(?= (\w+ )?(alzheimers|dementia|memory|cogniti\w+|forgetfulness))
  patient:
    - patients?|pts?|he|she|i|mr|mrs|ms|gentleman|lady|man|woman|male|female|veteran|himself|herself
  unable:
    - cannot|cant|can not|could not|couldnt|unable|inability|not able|no longer|fail(s|ed|ure)? to|struggl\w+
  does_not:
    - (does|did|do) not(?! (have|report|show|endorse|meet|appear|seem|notice|complain|describe|exhibit|demonstrate|suggest|think|feel|believe|take|need|support|reveal|indicate))|doesnt|didnt
  dismissed:
    - ruled out|excluded|unlikely|(is|was|were|are|been) (\w+ )?(negative|denied|absent|doubtful)|not (present|found|seen|noted|evident|apparent|supported|suspected|confirmed|likely|reported|an issue|a (problem|concern))|[:] (no|none|negative|denied|denies|absent)(?= [.,;]| $)
  denied:
    - no|not|non|never|neither|nor|none|without|w / o|den(y|ies|ied|ying)|negative|neg|free of|absen(t|ce)|doubt|against|rather than|nothing|-|hasnt|isnt|wasnt|lack of
  asserted:
    - (,|and) (has|had|does have)(?! no| not| never| denied)|but|however|although|though|yet|except|apart from|aside from|other than|positive|pos|\+|endorses?|admits?|complain\w+|c / o|(significant|notable|remarkable) for|presents?|presented|presenting
  has:
    - ha(s|d|ve)|takes?|taking|is on|developed|died
  known:
    - history of|hx of|h / o|known|diagnos\w+|dx|underlying|baseline|pre ?existing|background|suffer\w*|consistent with|c / w|secondary to|due to|because of|given|in light of|in view of|already|since the
  resolved:
    - resol\w+|improv\w+|recover\w+|clear(ed|ing)|revers\w+|better|gains|(back|return\w*) (\w+ )?to (\w+ )?(baseline|normal|usual)|subsided|to clear|normali[sz]ed|went away|gone|c[ao]me back|stopped (once|when|after)|lifted
  normal:
    - intact|normal\w*|good|fine|well|excellent|sharp|preserved|unimpaired|unremarkable|wnl|wfl|nl|adequate|appropriate|average|superior|fair|ok|okay|clear|correctly|accurate\w*|easily|able|unaffected|unchanged|independent\w*|spared|strong|asymptomatic|perfect|full|reassur\w+|within (\w+ )?(limits|expectations?)
  progressive:
    - progress(ive\w*|ing|ed|ion)|wors\w+|gradual\w*|insidious\w*|declin(e|ing)|deteriorat\w+|increasing(ly)?|steadily|slowly|slipping|downhill|advancing|failing|fading|more (often|frequent\w*|and more)|losing
  poor:
    - impair\w+|poor\w*|deficits?|deficient|defective|difficult\w*|troubles?|problems?|loss|lapses?|decreas\w+|diminish\w+|reduc\w+|limited|abnormal\w*|bad|terrible|weak\w*|compromised|below|issues?|concerns?|concerned|worr\w+|declined|only|errors?|hard|low|dysfunction|disorgani[sz]ed|affected
  severe:
    - severe\w*|marked\w*|profound\w*|significant\w*|moderate\w*|advanced|end stage|very|quite|frequent\w*|often|constantly|keeps?
  hypothetical:
    - if|should|risks?|warn\w*|counsel\w+|precautions?|watch for|monitor\w* for|call for|return for|in case|linked|associated with (a )?(higher|increased)|lead to|caus(es|e)(?! of)|(may|might|can|could|will) (also |sometimes )?(cause|occur|lead|include|result|develop|affect|impair|worsen|produce|raise|increase|help|experience)|prevent\w*|protect\w*|avoid\w*|fears?|afraid|someday|ever|brochure|handout|educat(ed|ional)|instruct\w+|advised|complications?|ask(s|ed)? (about|whether)|read about
  uncertain:
    - rule out|r / o|screen\w*|assess(ed)? for|test\w* (for|of)|check\w*|routine|goals?|tests|deferred|administered|measures?
  drug_effect:
    - side effects?|adverse|induced|toxicity|toxic|overdos\w+|intoxicat\w+|withdrawal|poisoning|sedat\w+|anesthe\w+|anaesthe\w+|chemo\w*|ect|electroconvulsive|anticholinergics?|(since|after) (starting|beginning|increasing|taking|doubling)|medication (effects?|related)|polypharmacy
    - topiramate|topamax|amitriptyline|diphenhydramine|benadryl|oxybutynin|zolpidem|ambien|benzo\w+|opioids?|opiates?|narcotics?|lyrica|pregabalin|zonisamide|zonegran
  substance:
    - alcoholi\w+|binge\w*|drunk|heavy drinking|(alcohol|etoh|drug|substance|polysubstance) (abuse|dependence|related)|blackouts?|cocaine|heroin|methamphetamine|marijuana|cannabis|wernickes?|korsakoffs?
  injury:
    - concuss\w+|postconcuss\w+|tbi|(head|brain) (injur\w+|trauma)|traumatic|accident|wreck|mva|mvc|crash|collision|assault\w*|(hit|struck|hitting|striking) (\w+ ){0,2}head|contusions?|subdural|loss of consciousness|loc|unconscious|anoxi\w+|hypoxi[ac]|cardiac arrest|carbon monoxide|coma|rear ended|blast
  stroke:
    - strokes?|cva|cerebrovascular accident|infarct\w*|ha?emorrhag\w+|aneurysm\w*|subarachnoid|sah|tia|hemipare\w+|hemipleg\w+|craniotomy|meningioma|resection|glio\w+|tumou?r|metasta\w+
  illness:
    - deliri\w+|encephalopath\w+|encephalitis|meningitis|sepsis|septic|urosepsis|febrile|hypoglyc\w+|hyponatr\w+|hypercalc\w+|ur[ae]+mi\w+|ammonia|dehydrat\w+|infection|uti|post ?op\w*|icu|altered mental|ams|letharg\w+|obtund\w+|somnolen\w+|drowsy
  spell:
    - seizures?|post ?ictal|ictal|epilep\w+|convuls\w+|syncop\w+|faint\w*|passed out|spells?|episod\w+|attacks?|migraines?|auras?|events?|incident|transient\w*|temporar\w+|brief(ly)?
  acute:
    - acute\w*|sudden\w*|abrupt\w*|yesterday|this morning|last night|hours|days|overnight
  psychiatric:
    - adhd|attention deficit|depress\w+|anxi\w+|panic|ptsd|psychos\w+|psychotic|schizo\w+|bipolar|mani[ac]|stress\w*|insomnia|sleep (apno?ea|deprivation)|fibromyalgia|menopaus\w+|pregnan\w+|postpartum|grie[fv]\w*|fatigue|fog\w*
  lifelong:
    - life ?long|since (birth|childhood|infancy)|congenital\w*|developmental\w*|retard\w+|(intellectual|learning) disabilit\w+|cerebral palsy|autis\w+|static|special education|always|all (his|her) life|delay(s|ed)?(?! recall| memory| verbal| visual| free)
  child:
    - child|boy|girl|infant|baby|toddler|teen\w*|adolescent|grader?|kindergarten|classroom|teachers?|homework|pediatric\w*|student|month old
  lasting:
    - (over|for|past|last|in) (the )?(past |last )?(\S+ ){0,3}?(years?|months|yrs?|mos)(?! old)|(years?|months?|yrs?|mos?) (history|hx|h / o|of(?! age| education)|ago)|long ?standing|chronic\w*|lately|these days
  recent_memory:
    - short term|recent|names|appointments|conversations|things|delayed
  detail:
    - exact\w*|specific\w*|details?|whether|dose|dosage|name of|reason|any|having|when|what|which|why|how|date of
  elderly:
    - elderly|nursing (home|facility)|assisted living|retired|geriatric\w*|widow\w*
