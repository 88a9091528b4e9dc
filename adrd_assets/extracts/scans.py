"""Adds up a site's MRI measures."""

import polars as pl

from adrd_assets.extracts import mri, reasons
from adrd_assets.extracts.inventory import Source
from adrd_assets.extracts.ledger import Ledger
from adrd_assets.extracts.sources.base import ROW
from adrd_assets.extracts.staging import EXTRACT


def gather_measures(
    extracts: list[list[Source]], listed: pl.Series, owners: pl.DataFrame, ledger: Ledger
) -> pl.DataFrame | None:
    """Only the measures of `listed` scans are kept, so that none outlives its patient's withdrawal.

    `owners` has the scan_id and patient_id of every scan that was read, listed or not.
    """
    owners = owners.drop_nulls().unique("scan_id", keep="last").rename({"scan_id": "subject"})
    unlisted = pl.when(~pl.col("subject").is_in(listed.implode())).then(pl.lit(reasons.NO_SCAN))
    parts = []
    for extract, sources in enumerate(extracts):
        for source in sources:
            value = mri.VALUE[source.table]
            rows = mri.read_measures(source.sheet, source.table, ledger.settings.decimal)
            rows = rows.with_columns(mri.name_scans(rows["subject"], owners["subject"]))
            rows = rows.join(owners, "subject", "left", maintain_order="left")
            rows = rows.with_columns(pl.coalesce("reason", unlisted))
            faulty = rows.drop_nulls("reason")
            ledger.enter(source, rows[ROW].n_unique(), faulty)
            rows = rows.join(faulty, ROW, "anti").drop_nulls(value)
            parts.append(rows.select("subject", "structure", pl.lit(extract).alias(EXTRACT), value))
        ledger.refuse_if_many(sources[0].table, sources[0].extract)
    if not parts:
        return None
    rows = pl.concat(parts).sort(pl.all()).drop(EXTRACT)
    return rows.unique(["subject", "structure"], keep="last", maintain_order=True)
