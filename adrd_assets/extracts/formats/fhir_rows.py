"""FHIR R4 resources as flat rows."""

import base64
import html
import re
from collections.abc import Callable
from email.message import Message
from typing import Any

MARK = "resourceType"
RETRACTIONS = ("entered-in-error", "refuted", "cancelled", "not-taken", "not-done", "superseded")

Field = Callable[[Any], str | None]


def _all(node: Any, path: str) -> list[Any]:
    """Everything at a dotted path, through any lists on the way."""
    found = [node]
    for key in path.split("."):
        children = [each[key] for each in found if isinstance(each, dict) and key in each]
        found = [one for child in children for one in (child if isinstance(child, list) else [child])]
    return found


def _text(*paths: str) -> Field:
    """The first plain value at any of the paths."""
    return lambda node: next(
        (str(x) for path in paths for x in _all(node, path) if isinstance(x, str | int | float)), None
    )


def _reference(*paths: str) -> Field:
    """The id in `Patient/1`, a full URL, `urn:uuid:1` or `Patient?identifier=system|1`."""
    read = _text(*(f"{path}.{key}" for path in paths for key in ("reference", "identifier.value")))
    return lambda node: re.split(r"[/|:]", (read(node) or "").split("/_history")[0])[-1] or None


def _name(*paths: str) -> Field:
    return _text(*(f"{path}.{key}" for path in paths for key in ("text", "coding.display")))


def _status(*paths: str) -> Field:
    """A retraction wherever it stands, since a local or SNOMED coding may come before FHIR's own."""
    return lambda node: next((x for path in paths for x in _all(node, path) if x in RETRACTIONS), _text(*paths)(node))


def _coded(paths: tuple[str, ...], systems: tuple[str, ...]) -> dict[str, Field]:
    """`code` and `system`: of a concept's codings, the first in the most useful system, or all if that is ICD."""

    def rank(coding: Any) -> int:
        return next(
            (at for at, name in enumerate(systems) if re.search(name, _text("system")(coding) or "")), len(systems)
        )

    def best(node: Any) -> list[Any]:
        codings = [coding for path in paths for coding in _all(node, f"{path}.coding") if _text("code")(coding)]
        top = min(map(rank, codings), default=0)
        chosen = [coding for coding in codings if rank(coding) == top]
        # ICD spells one diagnosis with several codes: G20 alone is no dementia, but with F02.80 it is.
        return chosen if top < len(systems) and systems[top].startswith("icd") else chosen[:1]

    return {
        "code": lambda node: ", ".join(sorted({_text("code")(coding) or "" for coding in best(node)})) or None,
        "system": lambda node: _text("at.system")({"at": best(node)}),
    }


def _us_core(name: str) -> Field:
    def read(node: Any) -> str | None:
        own = [each for each in _all(node, "extension") if (_text("url")(each) or "").endswith(f"us-core-{name}")]
        return _text("at.extension.valueCoding.display", "at.extension.valueString")({"at": own})

    return read


def _decode(attachment: Any) -> str | None:
    header = Message()
    header["content-type"] = _text("contentType")(attachment) or "text/plain"
    kind = header.get_content_type()
    if kind not in ("text/plain", "text/html", "application/xhtml+xml"):
        return None
    try:
        text = base64.b64decode(_text("data")(attachment) or "").decode(header.get_content_charset("utf-8"))
    except (ValueError, LookupError):
        return None
    if kind == "text/plain":
        return text
    lines = re.sub(r"(?i)<(?:br|/p|/div|/tr|/li|/h\d)\b[^<>]*>", "\n", re.split(r"(?i)</head>", text, maxsplit=1)[-1])
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"(?i)</t[dh]>", " ", lines)))


def _document(node: Any) -> str | None:
    attachments = sorted(
        _all(node, "content.attachment"), key=lambda each: "html" in (_text("contentType")(each) or "")
    )
    return next(filter(None, map(_decode, attachments)), None)


def _binary(node: Any) -> str | None:
    texts = [
        each
        for each in _all(node, "content.attachment")
        if re.search("plain|html", _text("contentType")(each) or "plain")
    ]
    return (_text("at.url")({"at": texts}) or "").rpartition("/")[2] or None


_DRUGS = ("rxnorm", "atc", "ndc")
_ABOUT = {"id": _text("id"), "subject": _reference("subject", "patient"), "status": _text("status")}
_DRUG = _ABOUT | {
    **_coded(("medicationCodeableConcept", "contained.code"), _DRUGS),
    "name": _name("medicationCodeableConcept", "contained.code"),
    "medication": _reference("medicationReference"),
    "label": _text("medicationReference.display"),
    "encounter": _reference("encounter", "context"),
    "start": _text("authoredOn", "effectiveDateTime", "effectivePeriod.start", "whenHandedOver", "dateAsserted"),
    "end": _text("effectivePeriod.end", "dosageInstruction.timing.repeat.boundsPeriod.end"),
}
DRUG_TYPES = ("MedicationRequest", "MedicationStatement", "MedicationDispense", "MedicationAdministration")

RESOURCES: dict[str, dict[str, Field]] = {
    "Patient": {
        **{name: _text(name) for name in ("id", "birthDate", "gender", "deceasedDateTime")},
        **{name: _us_core(name) for name in ("race", "ethnicity")},
        "organization": _reference("managingOrganization"),
    },
    "Condition": _ABOUT
    | _coded(("code",), (r"icd-?10|6\.90$", r"icd-?9|6\.103$", r"snomed|6\.96$"))
    | {
        "name": _name("code"),
        "status": _status("verificationStatus.coding.code"),
        "encounter": _reference("encounter"),
        "recordedDate": _text("recordedDate"),
        "onset": _text("onsetDateTime", "onsetPeriod.start"),
    },
    "Encounter": _ABOUT
    | {
        "start": _text("period.start", "period.end"),
        "end": _text("period.end"),
        "class": _text("class.code"),
        "department": _text("serviceType.text", "serviceType.coding.display", "location.location.display"),
        "practitioner": _reference("participant.individual"),
        "disposition": _text("hospitalization.dischargeDisposition.coding.code"),
    },
    "DocumentReference": _ABOUT
    | {
        "date": _text("context.period.start", "date", "content.attachment.creation"),
        "status": _status("status", "docStatus"),
        "text": _document,
        "binary": _binary,
        "author": _reference("author"),
        "encounter": _reference("context.encounter"),
        "type": _name("type"),
    },
    "Binary": {"id": _text("id"), "text": _decode},
    "Observation": _ABOUT
    | _coded(("code",), ("loinc",))
    | {
        "name": _name("code"),
        "date": _text("effectiveDateTime", "effectivePeriod.start", "effectiveInstant", "issued"),
        "value": _text("valueQuantity.value", "valueInteger", "valueString"),
    },
    "Medication": {"id": _text("id"), "name": _name("code"), **_coded(("code",), _DRUGS)},
    **dict.fromkeys(DRUG_TYPES, _DRUG),
}
"""Resource type: its flat columns."""
