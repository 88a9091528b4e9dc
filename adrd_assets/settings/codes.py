"""How diagnosis histories become vectors."""

from typing import Any, ClassVar, Literal

from adrd_assets.settings.base import Section, UserFile


class CodeSettings(Section):
    """How diagnosis histories become vectors."""

    PAPER: ClassVar[dict[str, Any]] = {"pooling": "sum"}

    vectors: UserFile | None = None
    """Code vectors in word2vec's text format, such as Choi et al.'s `claims_codes_hs_300.txt.gz`. Without a file,
    they are learned from the study."""
    pooling: Literal["profile", "sum"] = "profile"
    """`profile` averages over the patient's distinct codes, along the few axes on which patients really differ.
    `sum` adds up every record as published, which sorts patients by the size of their record."""
