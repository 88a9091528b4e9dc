"""Settings about running a study rather than about its science."""

from typing import Annotated, Literal

from pydantic import Field

from adrd_assets.settings.base import Section, without_password


class PrivacySettings(Section):
    """What may leave `private/`."""

    min_cell: int = Field(11, ge=1)
    """Counts from 1 to one less than this are suppressed, and so is any word or code that fewer patients hold."""


class ProjectSettings(Section):
    """What the report and the audit call the study."""

    title: str = "Dementia subtypes"
    """The report's title."""
    protocol: str | None = None
    """The IRB protocol number, recorded with every result."""


class OperationSettings(Section):
    """Hardware, sensors and tracking. None of these changes a result."""

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """Where networks run. `auto` takes CUDA, then Apple's GPU, then the CPU."""
    settle_seconds: float = Field(10, ge=0)
    """The sensor reads the inbox only once no file in it has changed for this long."""
    refresh_hours: float | None = Field(None, gt=0)
    """Also refresh this often under `adrd ui`. The sensor watches files, so a site in a database needs this."""
    webhook_url: str | None = Field(None, pattern=r"^https?://")
    """Where to POST a JSON message when a refresh fails under `adrd ui`."""
    mlflow_uri: str | None = None
    """Your MLflow server. Without it, runs are tracked in `private/mlflow/`."""
    dask_scheduler: str | None = None
    """A Dask scheduler's address, such as `tls://head:8786`. Its workers are sent patient data."""
    dagster_postgres: Annotated[str, Field(pattern="^postgresql://"), without_password("PGPASSWORD")] | None = None
    """A database for this study's Dagster history, such as `postgresql://adrd@db/study`, in place of SQLite files."""
