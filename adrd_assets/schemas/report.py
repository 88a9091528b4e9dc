"""The report's list of files."""

from adrd_assets.schemas.base import Table, column


class Report(Table):
    """results/report.html with its tables and figures, safe to share, and a full-detail copy in private/."""

    path: str = column("A file, relative to the study folder")
    n_bytes: int = column("Its size")
