"""adrd check"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from adrd_assets.cli.options import StudyArgument
from adrd_assets.errors import InputError

if TYPE_CHECKING:
    from adrd_assets.graph.study import Study


def check(path: StudyArgument) -> None:
    """Read the inbox only: what is there, what cannot be read, and which analyses the data allow."""
    from adrd_assets.extracts.summary import list_analyses
    from adrd_assets.graph.study import Study

    study = Study.open(path)
    problems, counts = [], Counter[str]()
    for site in study.require_sites():
        _say([f"Site {site}"])
        try:
            counts += _check_site(study, site)
        except InputError as problem:
            problems.append(str(problem))
            _say(["  It cannot be read; the reason is below."])
            with suppress(InputError):
                _propose(study, site)
        _say([""])
    if counts:
        _say(["Analyses, given enough patients", *list_analyses(counts)])
    if problems:
        raise InputError("\n".join(problems))


def _check_site(study: "Study", site: str) -> Counter[str]:
    import polars as pl

    from adrd_assets.cohorts.records import find_diagnosed
    from adrd_assets.extracts.inventory import take_inventory
    from adrd_assets.extracts.site import read_site
    from adrd_assets.extracts.summary import describe_tables, list_sources
    from adrd_assets.vocabulary.dementia import load_definitions
    from resources.withdrawals import Withdrawals

    settings, withdrawals = study.settings.extracts.for_site(site), Withdrawals(study.folder)
    inventory = take_inventory(study.folder.inbox / site, study.folder.inbox_files(site), settings)
    _say(list_sources(inventory))
    with _scratch(study) as scratch:
        tables = read_site(site, inventory, settings, scratch, withdrawn=lambda ids: withdrawals.holds(site, ids))
        profile = tables["extract_profile"].collect()
        _say(describe_tables(profile, tables["rejects"]))
        code_maps, definitions = tables["code_maps"].collect(), load_definitions(study.settings.vocabulary)
        found = find_diagnosed(tables["diagnoses"], tables["encounters"], code_maps, definitions)
    has_dementia = pl.col("diagnosis").is_not_null()
    patients = {
        "patients with dementia": found.filter(has_dementia)["patient_id"].n_unique(),
        "patients with MCI": found.filter(~has_dementia)["patient_id"].n_unique(),
    }
    _say(f"  {words}, by the code lists in use: {count:,}" for words, count in patients.items())
    _propose(study, site, only=set(inventory.unread))
    return Counter(patients | dict(profile.filter(measure="rows").select("table", "value").iter_rows()))


def _propose(study: "Study", site: str, *, only: set[str] | None = None) -> None:
    import yaml

    from adrd_assets.extracts.inventory import find_format, list_sheets
    from adrd_assets.extracts.propose import propose_mapping

    if only is not None and not only:
        return
    inventory = list_sheets(
        study.folder.inbox / site, study.folder.inbox_files(site), study.settings.extracts.for_site(site)
    )
    formats = {find_format(sheet) for sheet in inventory.sheets} - {None, "native"}
    sheets = [each for each in inventory.sheets if not find_format(each) and (only is None or each.label in only)]
    # The tables of a standard format that we leave unread are left on purpose.
    if not formats and (tables := propose_mapping(sheets)):
        text = yaml.safe_dump({"extracts": {"tables": tables}}, sort_keys=False, allow_unicode=True, width=120)
        _say(["", "# A mapping guessed from the headers. Check it, then add it to study.yaml.", *text.splitlines()])


@contextmanager
def _scratch(study: "Study") -> Iterator[Path]:
    """A temporary folder inside private/. A study that has never run is left as it was."""
    from adrd_assets.graph.refresh import locked

    folder = study.folder
    if folder.private.exists():
        with locked(study):
            folder.scratch.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=folder.scratch) as scratch:
                yield Path(scratch)
        return
    folder.private.mkdir(mode=0o700)
    folder.scratch.mkdir()
    try:
        with TemporaryDirectory(dir=folder.scratch) as scratch:
            yield Path(scratch)
    finally:
        with suppress(OSError):
            folder.scratch.rmdir()
            folder.private.rmdir()


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        # A file's name may hold a terminal's control characters.
        print("".join(char if char.isprintable() else "?" for char in line), flush=True)
