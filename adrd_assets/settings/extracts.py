"""How extracts are read."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from adrd_assets.settings.base import Section, without_password

COLUMNS = {
    "patients": (
        *("patient_id", "birth_date", "birth_year", "sex", "race", "ethnicity", "death_date"),
        *("age_of_onset", "smoking", "drinking", "practice_id"),
    ),
    "deaths": ("patient_id", "death_date"),
    "diagnoses": ("patient_id", "date", "code", "system", "name"),
    "encounters": (
        *("patient_id", "date", "encounter_id", "type", "status"),
        *("department", "provider_id", "diagnosis_name"),
    ),
    "notes": ("patient_id", "note_id", "date", "text", "provider_id", "encounter_id", "note_type", "line"),
    "medications": ("patient_id", "date", "name", "code", "system", "end_date"),
    "scores": ("patient_id", "date", "test", "value"),
    "events": ("patient_id", "date", "event"),
    "mri_scans": ("patient_id", "scan_id", "date"),
}
"""The native tables and their columns, which are also what a mapping may fill."""


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _text_encoding(name: str) -> str:
    try:
        "".encode(name), codecs.getincrementaldecoder(name)
    except (LookupError, ValueError):
        raise ValueError("this is not the name of an encoding; try cp1252, latin-1 or utf-16") from None
    return name


Name = Annotated[str, Field(min_length=1, pattern=r"\w")]
Names = Annotated[list[Name], BeforeValidator(_listed), Field(min_length=1)]
Texts = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Encoding = Annotated[str, AfterValidator(_text_encoding)]


class Join(Section):
    """Another file whose columns a mapping may use, such as a dictionary of diagnoses."""

    files: Texts
    """Patterns for its name."""
    key: Name
    """The column that both files have."""
    columns: Names
    """The columns to take from it."""


class Mapping(Section):
    """Where one native table's columns are in your own files."""

    files: Texts | None = None
    """Patterns for the names of files, Excel sheets or database tables. Left out: those named after the table."""
    columns: dict[str, Names] = Field({})
    """Native column: your column. Of a list, the first that is filled counts. Others keep their native names."""
    wide: Names | None = None
    """Patterns for columns that each hold one code, such as `DX*`. Each filled cell becomes a row."""
    constants: dict[str, str] = Field({})
    """Native column: the value that every row has."""
    values: dict[str, dict[str, str | None]] = Field({})
    """Native column: your codes and what each means."""
    where: dict[Name, Texts] = Field({})
    """Your column: the values of the rows to read."""
    joins: list[Join] = Field([])
    """Other files to take columns from."""
    date_format: str | None = None
    """A strptime pattern such as `%d/%m/%Y`; or `excel` or `sas` for day numbers."""


class Database(Section):
    """A database that holds a site's tables, under the names that their files would have."""

    url: Annotated[str, without_password("the environment variable that password_env names")]
    """A SQLAlchemy URL without the password, such as `postgresql+psycopg://reader@warehouse/cdm`."""
    password_env: str = "ADRD_DB_PASSWORD"
    """The environment variable that holds the password."""
    schema_name: str | None = None
    """The schema to read, if not the default one."""


class Reading(Section):
    """How one site's extracts are read."""

    encoding: Encoding = "utf-8"
    """The encoding of text files, such as `cp1252` or `utf-16`."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """What 01/02/2024 means. Needed only where a table's own dates do not show it."""
    day_numbers: Literal["excel", "sas"] | None = None
    """What a date such as 21915 counts from. Needed only where a table's own dates do not show it."""
    birth_century: Literal[1900, 2000] | None = None
    """The century of a two-digit year of birth that could be in either."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only for numbers such as 1,234."""
    max_rejected_share: float = Field(0.05, ge=0, le=1)
    """An extract is refused when more than this share of a table's rows cannot be read."""
    max_orphan_share: float = Field(0.2, ge=0, le=1)
    """An extract is refused when more than this share of a table's rows belong to no listed patient."""
    tables: dict[str, Annotated[list[Mapping], BeforeValidator(_listed)]] = Field({})
    """Native table: a mapping, or a list of them, for files in no format that is recognised."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for table, mappings in self.tables.items():
            if table not in COLUMNS:
                raise ValueError(f"`{table}` under tables is not one of {', '.join(COLUMNS)}")
            for mapping in mappings:
                for name in (*mapping.columns, *mapping.constants, *mapping.values):
                    if name not in COLUMNS[table]:
                        raise ValueError(f"`{name}` is no column of {table}, which has {', '.join(COLUMNS[table])}")
                joined = [name for join in mapping.joins for name in join.columns if name != join.key]
                if len(set(joined)) < len(joined) or any(name.startswith(("_", "^")) for name in joined):
                    raise ValueError(f"the joins of {table} must name each column once, starting with a letter")
                if "patient_id" in mapping.constants:
                    raise ValueError("patient_id cannot be a constant")
                if mapping.wide and "code" not in COLUMNS[table]:
                    raise ValueError(f"`wide` is for diagnoses and medications, not {table}")
        return self


class SiteReading(Reading):
    """What differs at one site."""

    database: Database | None = None
    """Read this site's tables from a database, after any files in its inbox folder."""


class ExtractSettings(Reading):
    """How extracts are read."""

    sites: dict[Annotated[str, Field(pattern=r"^[^./\\][^/\\]*$")], SiteReading] = Field({})
    """Site: any of the keys above, for that site alone; and `database`."""

    def for_site(self, site: str) -> SiteReading:
        own = self.sites.get(site, SiteReading())
        shared = {name: getattr(self, name) for name in Reading.model_fields if name not in own.model_fields_set}
        return own.model_copy(update=shared | {"tables": self.tables | own.tables})
