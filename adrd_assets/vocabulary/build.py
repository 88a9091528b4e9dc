"""Rebuild the shipped crosswalk and descriptions.

    python -m adrd_assets.vocabulary.build CMS_FOLDER DIAGNOSES.csv...

The diagnosis files need a `code` column of ICD-9-CM codes; they say which of several translations coders really use.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from adrd_assets.vocabulary.codes import clean_code
from adrd_assets.vocabulary.lists import DATA

_FILLER = {"other", "unspecified", "specified", "not", "elsewhere", "classified", "of", "with", "without", "or", "and"}
_FILLER |= {"complication", "complications", "initial", "encounter", "site", "type"}


def read_titles(path: Path) -> dict[str, str]:
    lines = gzip.decompress(path.read_bytes()).decode("latin-1").splitlines()
    return {code: title.strip() for code, title in (line.split(maxsplit=1) for line in lines)}


def read_tabular(path: Path) -> dict[str, str]:
    """Titles of categories too, which the list of billable codes lacks."""
    entries = ElementTree.fromstring(gzip.decompress(path.read_bytes())).iter("diag")
    return {entry.findtext("name", "").replace(".", ""): entry.findtext("desc", "") for entry in entries}


def count_added_words(title: str, base: str) -> int:
    """How much `title` claims that `base` does not."""
    words, known = (set(re.findall(r"\w+", text.lower())) for text in (title, base))
    return len(words - known - _FILLER)


def choose_translations(
    backward: pl.DataFrame, forward: pl.DataFrame, usage: Counter[str], icd9: dict[str, str], icd10: dict[str, str]
) -> dict[str, list[str]]:
    """Keep every part of a combination, and one of each set of alternatives."""
    round_trips = set(forward.select("icd10cm", "icd9cm").iter_rows())
    choices: dict[str, dict[str, list[str]]] = {}
    first = backward.filter(pl.col("scenario") == pl.col("scenario").min().over("icd10cm"))
    for source, target, part, no_map in first.select("icd10cm", "icd9cm", "choice_list", "no_map").iter_rows():
        parts = choices.setdefault(source, defaultdict(list))
        if no_map == "0":
            parts[part].append(target)

    def choose(source: str, targets: list[str]) -> str:
        added = {code: count_added_words(icd9.get(code, ""), icd10.get(source, "")) for code in targets}
        return min(targets, key=lambda code: ((source, code) not in round_trips, -usage[code], added[code], code))

    return {source: sorted({choose(source, part) for part in parts.values()}) for source, parts in choices.items()}


def translate_parents(chosen: dict[str, list[str]], usage: Counter[str], icd10: dict[str, str]) -> dict[str, list[str]]:
    """A category stands for its least specific member: I48 for I48.91, so that newer codes can back off to it."""
    members = defaultdict(list)
    for code in chosen.keys() & icd10.keys():
        for length in range(3, len(code)):
            members[code[:length]].append(code)

    def choose(parent: str) -> str:
        added = {code: count_added_words(icd10[code], icd10[parent]) for code in members[parent]}
        fewest = min(added.values())
        vague = [code for code in added if added[code] == fewest or code[len(parent)] == "9"]
        return min(vague, key=lambda code: (-min((usage[to] for to in chosen[code]), default=0), added[code], code))

    return {parent: chosen[choose(parent)] for parent in (members.keys() & icd10.keys()) - chosen.keys()}


def write(name: str, table: pl.DataFrame) -> None:
    (DATA / name).write_bytes(gzip.compress(table.sort(pl.all()).write_csv().encode(), mtime=0))


def build(folder: Path, diagnosis_files: list[Path]) -> None:
    icd9 = read_titles(folder / "CMS32_DESC_LONG_DX.txt.gz")
    icd10 = read_titles(folder / "icd10cm-codes-2024.txt.gz")
    icd10 |= read_tabular(folder / "icd10c-tabular-April-1-2026.xml.gz")
    backward = pl.read_csv(folder / "icd10cmtoicd9gem.csv.gz", infer_schema=False)
    forward = pl.read_csv(folder / "icd9toicd10cmgem.csv.gz", infer_schema=False)
    recorded = pl.scan_csv(diagnosis_files, infer_schema=False).select(clean_code(pl.col("code"), pl.lit("ICD9CM")))
    usage = Counter(recorded.collect().to_series())

    chosen = choose_translations(backward, forward, usage, icd9, icd10)
    chosen |= translate_parents(chosen, usage, icd10)
    # A code that CMS says has no translation keeps a blank row, so that it does not back off to its parent.
    pairs = pl.DataFrame({"icd10": list(chosen), "icd9": list(chosen.values())}).explode("icd9", empty_as_null=True)
    write("icd10_to_icd9.csv.gz", pairs)
    titles = [(system, *entry) for system, of in (("ICD9CM", icd9), ("ICD10CM", icd10)) for entry in of.items()]
    write("descriptions.csv.gz", pl.DataFrame(titles, ["system", "clean_code", "description"], orient="row"))


if __name__ == "__main__":
    build(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
