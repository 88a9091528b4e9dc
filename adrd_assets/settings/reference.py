"""docs/settings.md, written from the models: `python -m adrd_assets.settings.reference`."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from adrd_assets.settings.study import Settings

_INTRODUCTION = """\
# Settings

Every key of `study.yaml` is optional, and an unknown one is an error. A key that you set wins over the preset. Files
are named relative to the study folder. `make docs` writes this page from the code.
"""


def write_reference() -> str:
    lines = [_INTRODUCTION, *_table(Settings, {}, skip=set(Settings.sections()))]
    for name, section in Settings.sections().items():
        lines += ["", f"## {name}", "", _one_line(section.__doc__), "", *_table(section, section.PAPER, skip=set())]
    return "\n".join(lines)


def _table(model: type[BaseModel], paper: dict[str, Any], *, skip: set[str]) -> Iterator[str]:
    yield "| key | default | paper preset | meaning |\n|---|---|---|---|"
    for name, field in model.model_fields.items():
        if name not in skip:
            meaning = _one_line(field.description)
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            if not all(f"`{choice}`" in meaning for choice in choices):
                meaning += f" One of: {', '.join(f'`{choice}`' for choice in choices)}."
            default = _show(field.get_default(call_default_factory=True))
            yield f"| `{name}` | {default} | {_show(paper[name]) if name in paper else ''} | {meaning} |"


def _show(value: Any) -> str:
    return "`" + json.dumps(to_jsonable_python(value)).replace('"', "").replace("|", "\\|") + "`"


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


if __name__ == "__main__":
    print(write_reference())
