"""What every section of `study.yaml` shares."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A group of settings. Each field's docstring is its entry in the settings page."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    PAPER: ClassVar[dict[str, Any]] = {}
    """The values that `preset: paper` uses in place of the defaults."""


def without_password(home: str) -> AfterValidator:
    """Refuses a URL that holds a password, and says where that belongs."""

    def check(url: str) -> str:
        if re.search(r"(?i)://[^/:@]*:.*@|(pwd|password|secret|token)(=|%3D)", url):
            raise ValueError(f"leave the password out, and put it in {home}")
        return url

    return AfterValidator(check)


def _existing_file(path: Path, info: ValidationInfo) -> Path:
    path = (info.context or {}).get("folder", Path()) / path.expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file at {path}")
    return path


UserFile = Annotated[Path, AfterValidator(_existing_file)]
"""A file named relative to the study folder. Its content counts as an input of every step that reads the section."""
