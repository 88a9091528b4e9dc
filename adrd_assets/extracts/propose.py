"""Guesses a mapping from the headers of files that no format recognises."""

import re
from typing import Any

from adrd_assets.extracts.formats.native import EPIC_SEXES
from adrd_assets.extracts.inventory import is_legible
from adrd_assets.extracts.sources.base import Sheet, squash
from adrd_assets.extracts.values import TESTS, match_name

_DAY = r"(date|dt|dttm|time|datetime|instant)"
GUESSES = {
    "patient_id": (
        r"(pat|patient|person|subject|bene|member|participant)(id|key|num|number|no|durablekey)?",
        r"(record|study)id|.*mrn.*|eid|nhsn.*",
    ),
    "birth_year": (r"yob|.*birth(year|yr)|yearofbirth",),
    "birth_date": (rf"dob|.*birth{_DAY}|dateofbirth|born|birthday",),
    "death_date": (rf"dod|.*(death|deceased){_DAY}|dateofdeath|died",),
    "sex": (r"sex|gender", r".*(sex|gender)(?!ual).*"),
    "race": (r"race", r"(bene|patient|pat)?race.*"),
    "ethnicity": (r".*ethnic.*",),
    "date": (
        rf"date|(dx|diagnosis|diag|note|contact|visit|service|encounter|enc|event|start|order|ordering){_DAY}",
        rf".*(from|admit|admsn|admission|start|noted){_DAY}",
        rf"(?!.*(birth|death|end|thru|update|stop))(.*{_DAY}|date.*)",
    ),
    "code": (
        r"(current|primary)?(icd(9|10)?(cm)?|dx|diag|diagnosis|dgns|snomed|read)(dx)?(code|cd|list)?",
        r"code|refbillcode",
    ),
    "system": (r"(code|coding|dx|icd)?(system|version|codetype)|dxtype",),
    "name": (r"(dx|diagnosis|diag)(name|desc|description|text)",),
    "text": (r"(note|report|document)?(text|txt|body|content)|note",),
    "note_id": (r"(note|document|doc|report)(id|key|csnid)",),
    "line": (r"line(num|number)?",),
    "encounter_id": (r"(encounter|enc|visit|patenccsn|clm|claim)(id|key)|csn",),
    "department": (r"(department|dept|clinic)(name)?",),
    "status": (r"(appt|appointment|visit|encounter)?status(name)?",),
    "provider_id": (r"(visit|author)?(prov|provider|author|clinician|physician)(id|npi)?",),
    "drug": (r"(drug|med|medication|generic)(name|desc|description)?",),
    "test": (r"(test|instrument|scale|assessment)(name)?",),
    "value": (r"(total)?(value|score|result)",),
}
TABLES = {
    "patients": (("birth_date|birth_year", "sex"), ("race", "ethnicity", "death_date")),
    "diagnoses": (("date", "code|wide|name"), ("system",)),
    "encounters": (("date", "encounter_id|department"), ("status", "provider_id")),
    "notes": (("date", "text"), ("note_id", "line", "provider_id", "encounter_id")),
    "medications": (("date", "drug"), ()),
    "scores": (("date", "test", "value"), ()),
}
"""Table: the columns that a file must have to be one, and those taken if it has them."""


def propose_mapping(sheets: list[Sheet]) -> dict[str, Any]:
    """What goes under `extracts.tables`. It quotes only headers that were matched, and so no row of data."""
    sheets = [sheet for sheet in sheets if (sheet.path is None or is_legible(sheet)) and _has_header(sheet)]
    tables: dict[str, list[dict[str, Any]]] = {}
    for sheet in sheets:
        found = _guess_columns(sheet)
        for table, mapping in _map_sheet(sheet, found) if "patient_id" in found else ():
            mapping = {"files": _pattern(sheet), **mapping}
            if mapping not in tables.setdefault(table, []):
                tables[table].append(mapping)
    return {table: many if len(many) > 1 else many[0] for table in TABLES if (many := tables.get(table))}


def _has_header(sheet: Sheet) -> bool:
    return not any(re.fullmatch(r"[\d\W]+", name) or len(name) > 100 for name in sheet.header)


def _pattern(sheet: Sheet) -> str:
    name = sheet.names[0]
    if re.fullmatch(r"(?i)sheet ?\d*", name) and sheet.N_OWN_NAMES > 1:
        name = sheet.names[1]
    return re.sub(r"(?<=[A-Za-z])[-_ ]?\d[\d_ -]*$|\d[\d_-]*|[\[\]?]", "*", name) if sheet.path else name


def _guess_columns(sheet: Sheet) -> dict[str, str]:
    named = {key: name.strip() for key, name in zip(sheet.keys, sheet.header, strict=True)}
    found = {}
    for column, patterns in GUESSES.items():
        fits = (name for pattern in patterns for key, name in named.items() if re.fullmatch(pattern, key))
        if name := next(fits, None):
            found[column] = name
    if "patient_id" not in found and re.fullmatch(r"(?!.*(enc|note|dx|order))[a-z]*id", sheet.keys[0]):
        found["patient_id"] = named[sheet.keys[0]]
    stems = [re.sub(r"\d+$", "", name) for name in named.values() if re.search(r"(?i)(dx|dgns|diag|icd).*\d$", name)]
    stems = [stem for stem in stems if stems.count(stem) > 1 and not re.search("(?i)prcdr|proc|poa|date", stem)]
    if stems:
        found = {column: name for column, name in found.items() if column != "code"} | {"wide": f"{stems[0]}[0-9]*"}
    return found


def _map_sheet(sheet: Sheet, found: dict[str, str]) -> list[tuple[str, dict[str, Any]]]:
    mappings = []
    for table, (needed, optional) in TABLES.items():
        if not all(found.keys() & need.split("|") for need in needed):
            continue
        wanted = ["patient_id", *"|".join(needed).split("|"), *optional]
        columns = {column.replace("drug", "name"): found[column] for column in wanted if column in found}
        mapping: dict[str, Any] = {"columns": columns}
        if "wide" in columns:
            mapping["wide"] = columns.pop("wide")
        stated = re.search(r"icd(9|10)", squash(mapping.get("wide", columns.get("code", ""))))
        if stated and "system" not in columns:
            mapping["constants"] = {"system": f"ICD{stated[1]}CM"}
        if squash(columns.get("sex", "")) == "sexc":
            mapping["values"] = {"sex": dict(EPIC_SEXES)}
        mappings.append((table, mapping))
    if "date" in found:
        for name in sheet.header:
            if test := match_name(name, TESTS):
                columns = {"patient_id": found["patient_id"], "date": found["date"], "value": name.strip()}
                mappings.append(("scores", {"columns": columns, "constants": {"test": test}}))
    # A file of notes or drugs names their visits too, but is no list of visits.
    is_visits = not {table for table, _ in mappings} & {"notes", "medications"} and "code" not in found
    return [(table, mapping) for table, mapping in mappings if table != "encounters" or is_visits]
