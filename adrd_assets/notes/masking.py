"""Take out of a note what tells who the patient is rather than how they are: names, titles, sex and dates.

This keeps those things from shaping clusters. It is no de-identification: the result is still patient data.
"""

import re

from adrd_assets.notes.lexicon import is_listed_name, is_term, is_word

NEUTRAL = {
    word: neutral
    for neutral, words in {
        "they": "he she",
        # "Her" is both "his" and "him", so all three must become one word.
        "their": "his him her hers",
        "themselves": "himself herself",
        "person": "man woman male female gentleman lady gentlewoman boy girl guy gal sir madam rhm rhf lhm lhf",
        "people": "men women males females",
        "spouse": "husband wife",
        "partner": "boyfriend girlfriend",
        "widowed": "widow widower",
        # As a child calls the patient.
        "parent": "mother father mom dad mum",
        "grandparent": "grandmother grandfather grandma grandpa",
        "homemaker": "housewife",
    }.items()
    for word in words.split()
}
NEVER_A_NAME = frozenset(NEUTRAL) | {"the", "and", "no", "not", "is", "was", "has", "in", "on", "of", "to", "with"}

LETTERS = r"[^\W\d_]"
WORD = re.compile(rf"\b((?:[OD]['’])?{LETTERS}+)\b(?:['’][sS]\b)?")
# Without a full stop, capitals are more often mitral regurgitation or multiple sclerosis.
# The opening list of first letters only saves time.
TITLE = re.compile(
    r"(?=[DMNPdm])\b(?:(?:Mrs?|Ms|Drs?|mrs?|drs?|MRS?|DR)\.\s*|(?:mrs?|dr)\s+|(?:MS|ms)\.\s+(?=[A-Z]{2}|[a-z])"
    r"|(?:Mrs?|Ms|Mx|Miss|Mister|Drs?|Prof|Professor|Doctor|Nurse|MRS)\b\.?\s+(?=[A-ZÀ-ÖØ-Þ]))"
    rf"(?:[A-Z]\. ?(?=[A-Z]))*(?=((?:[OD]['’])?{LETTERS}+))"
)
ADDRESS_OR_ID = re.compile(
    r"(?<!\w)(?![a-zA-Z]*+\s)"  # only saves time, by passing over plain words
    r"(?:(?<!\S)[^\s@]+@\S+|(?:https?://|www\.)\S+|(?<!-)[\w-]*\d{3}[\w-]*)"
)
SEX_LETTER = re.compile(r"(?:(?<=\d)|\b(?i:yo|y/o|y\.o\.|old|sex:|gender:))\s?[MF]\b")
NUMBER = re.compile(r"(?<!\w)\d+(?:[/.:,-]\d+)*(?:(?:st|nd|rd|th)\b)?")
CALENDAR = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
)


def mask_identity(text: str) -> str:
    """The note with names, titles, addresses and numbers removed, and gendered words made neutral."""
    # Once a word has followed a title it is a name throughout the note; but Mr. Walker may still use a walker.
    names = {name for name in TITLE.findall(text) if name.lower() not in NEVER_A_NAME}
    titled = names | {name.upper() for name in names} | {name.capitalize() for name in names}
    text = TITLE.sub("", text)
    text = CALENDAR.sub("", NUMBER.sub("", SEX_LETTER.sub("", ADDRESS_OR_ID.sub("", text))))
    name_end = -2

    def mask_word(match: re.Match[str]) -> str:
        nonlocal name_end
        word, lower = match[1], match[1].lower()
        if lower in NEUTRAL:
            return NEUTRAL[lower] if word.islower() else NEUTRAL[lower].capitalize()
        if word in titled or (not word.islower() and _is_name(word, follows_name=match.start() == name_end + 1)):
            name_end = match.end()
            return ""
        return match[0]

    return WORD.sub(mask_word, text)


def _is_name(word: str, *, follows_name: bool) -> bool:
    lower = word.lower()
    if lower in NEVER_A_NAME or (word.isupper() and len(word) < 4):
        return False
    # TIA is an abbreviation, and Tia a name.
    is_known = is_word(lower) or (is_term(lower) and len(word) > 3)
    return (is_listed_name(lower) or not is_known) if follows_name else (is_listed_name(lower) and not is_known)
