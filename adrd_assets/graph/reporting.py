"""Giving the report's sections their tables, and gathering what they write."""

import ast
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from adrd_assets.graph import catalog
from adrd_assets.graph.step import Needs
from adrd_assets.graph.study import Study
from adrd_assets.report import sections
from adrd_assets.report.page import Page, Picture, ReportSection
from resources.study_folder import StudyFolder


@cache
def tables_in_report() -> list[str]:
    """Read from the sections' source: importing them, and so matplotlib, would slow every idle run."""
    modules = (ast.parse(path.read_bytes()) for path in Path(sections.__file__).parent.glob("*.py"))
    functions = (node for module in modules for node in module.body if isinstance(node, ast.FunctionDef))
    return sorted(
        {
            argument.arg
            for function in functions
            if any(ast.unparse(decorator).startswith("section(") for decorator in function.decorator_list)
            for argument in function.args.args
            if argument.annotation and ast.unparse(argument.annotation).endswith("Frame")
        }
    )


def list_context(folder: StudyFolder, _partition: str) -> list[str]:
    """What the report says beyond its tables, so that a change in it makes the report stale."""
    study = Study(folder)
    return [repr((_is_simulated(study), _explain_absences(study), _gather_remarks(study)))]


def write_report(study: Study, notices: Sequence[str] = ()) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files of both copies by path, and each section's first figure as a PNG by the asset it is about."""
    from adrd_assets.report.document import bind
    from adrd_assets.report.figures import Easel

    settings, easel = study.settings, Easel()
    why_absent, remarks = _explain_absences(study), _gather_remarks(study)
    copies: dict[bool, list[Page]] = {False: [], True: []}
    plots: dict[str, bytes] = {}
    for section in sorted(catalog.collect(sections, ReportSection), key=lambda each: each.order):
        needs = Needs.of(section.function)
        arguments = study.supply(needs, page=None)
        subject = next(iter(needs.tables))
        own_remarks = remarks.pop(catalog.producer(subject).name, [])
        for is_private, pages in copies.items():
            pages.append(Page(section.title, 1 if is_private else settings.privacy.min_cell, is_private, why_absent))
            section(**arguments | {"page": pages[-1]})
            for remark in own_remarks:
                pages[-1].notice(remark)
        if picture := next((block for block in copies[False][-1].blocks if isinstance(block, Picture)), None):
            plots.setdefault(subject, easel.png(picture))
    heading = {
        "title": settings.project.title,
        "protocol": settings.project.protocol,
        "preset": settings.preset,
        "seed": settings.seed,
        "min_cell": settings.privacy.min_cell,
        "is_simulated": _is_simulated(study),
        "remarks": [*notices, *(remark for left in remarks.values() for remark in left)],
    }
    shared, private = (bind(pages, easel, is_private=is_private, **heading) for is_private, pages in copies.items())
    return private | shared, plots


def _is_simulated(study: Study) -> bool:
    return any("/SIMULATED.txt" in name for record in study.records("patients") for name in record.provenance["files"])


def _explain_absences(study: Study) -> dict[str, str]:
    """A table is absent only if it is so at every site."""
    reasons = {table: [record.why_absent for record in study.records(table)] for table in _tables_behind_report()}
    return {table: " ".join(dict.fromkeys(filter(None, each))) for table, each in reasons.items() if all(each)}


def _gather_remarks(study: Study) -> dict[str, list[str]]:
    """By step. What does not hold at every site names its site, as does the reason why one site was left out."""
    remarks = {}
    for step in catalog.steps_for(tables_in_report()):
        records = study.records(next(iter(step.outputs)))
        is_absent = all(record.why_absent for record in records)
        sites: dict[str, list[str]] = {}
        for record in records:
            for remark in [*record.remarks, *([record.why_absent] if record.why_absent and not is_absent else [])]:
                sites.setdefault(remark, []).append(record.partition)
        remarks[step.name] = [
            remark if len(where) >= len(records) else f"{', '.join(where)}: {remark}" for remark, where in sites.items()
        ]
    return dict(sorted(remarks.items()))


def _tables_behind_report() -> list[str]:
    return sorted(table for step in catalog.steps_for(tables_in_report()) for table in step.outputs)
