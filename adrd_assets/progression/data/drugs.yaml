# Drugs for dementia, which announce the diagnosis before it is coded.
announcing:
  atc: N06D
  rxnorm: ["135447", "183379", "4637", "6719", "10318"]
  names: [donepezil, rivastigmine, galantamine, galanthamine, memantine, tacrine, aducanumab, lecanemab, donanemab,
    aricept, adlarity, exelon, razadyne, reminyl, zunveyl, namenda, ebixa, axura, namzaric, cognex, aduhelm, leqembi,
    kisunla, cholinesterase]

# Words of a drug's name that are not its ingredient: salts, forms and routes.
other_words: [hcl, hydrochloride, hydrobromide, sodium, potassium, calcium, magnesium, sulfate, sulphate, succinate,
  tartrate, bitartrate, besylate, besilate, maleate, mesylate, fumarate, oxalate, citrate, acetate, phosphate, bisulfate,
  propionate, tablet, tablets, tab, tabs, capsule, capsules, cap, caps, oral, po, iv, injection, injectable, solution,
  suspension, syrup, cream, ointment, patch, topical, transdermal, inhaler, inhalation, chewable, extended, delayed,
  modified, release, er, xr, xl, sr, dr, ec, odt]
