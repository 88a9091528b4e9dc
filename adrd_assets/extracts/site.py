"""Reads all of a site's extracts into the canonical tables."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.extracts import mri, reasons, staging
from adrd_assets.extracts.coding import code_diagnoses, code_medications, plan_mending
from adrd_assets.extracts.inventory import Inventory
from adrd_assets.extracts.ledger import Ledger, Withdrawn
from adrd_assets.extracts.omop_vocabulary import build_code_maps
from adrd_assets.extracts.profile import Profile
from adrd_assets.extracts.reader import Reader
from adrd_assets.extracts.scans import gather_measures
from adrd_assets.extracts.sources.base import ROW
from adrd_assets.extracts.staging import EXTRACT, RANK, SOURCE, Stage
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.schemas.extracts import TABLES
from adrd_assets.settings.extracts import Reading

DATED = ("diagnoses", "encounters", "notes", "medications", "scores", "events", "mri_scans")
IS_READABLE = pl.col("reason").is_null() | (pl.col("reason") == reasons.VALUE_ONLY)
MODELS = {model.table_name(): model for model in TABLES}


def read_site(
    site: str, inventory: Inventory, settings: Reading, scratch: Path, *, withdrawn: Withdrawn | None = None
) -> dict[str, pl.LazyFrame]:
    """Every table of `TABLES` by name. The frames read from `scratch`, which must outlive them."""
    for table in ("patients", "diagnoses"):
        if not inventory.of(table):
            hints = [f" {label} {why}." for label, why in inventory.unread.items() if why.startswith("needs")]
            raise InputError(
                f"{site}: no extract has a {table} table.{''.join(hints[:1])} Add {table}.csv to the site's folder, or "
                f"map your files under extracts.tables.{table} in study.yaml; `adrd check` proposes a mapping."
            )
    ledger = Ledger(settings, scratch, withdrawn or (lambda ids: ids.is_null()))
    job = _Site(inventory, Reader(inventory, settings), ledger, Profile(), scratch)
    tables = {table: job.read_dated(table) for table in DATED}
    tables["patients"] = job.patients.lazy()
    job.profile.add("patients", job.patients)
    for table in mri.NAMES:
        listed = tables["mri_scans"].collect()["scan_id"]
        measures = gather_measures(inventory.of(table), listed, pl.concat(job.scan_owners), ledger)
        tables[table] = (MODELS[table].blank() if measures is None else measures).lazy()
        job.profile.add(table, tables[table].drop("site", strict=False).collect())
    vocabulary = inventory.vocabulary()
    maps = build_code_maps(vocabulary, job.profile.used_codes()) if vocabulary["concept"] else CodeMaps.blank()
    job.profile.add_unmapped(maps)
    tables["code_maps"] = maps.lazy()
    job.profile.counts.update({(table, "rejected", why): n for (table, why), n in ledger.counts().items()})
    tables |= {"rejects": ledger.rejects(), "extract_profile": job.profile.frame().lazy()}
    return {
        name: tables[name].with_columns(site=pl.lit(site)).select(list(model.polars_schema()))
        for name, model in MODELS.items()
    }


@dataclass
class _Site:
    inventory: Inventory
    reader: Reader
    ledger: Ledger
    profile: Profile
    scratch: Path

    def __post_init__(self) -> None:
        self.positions = {source: at for at, source in enumerate(self.inventory.sources)}
        self.scan_owners = [pl.DataFrame(schema={"scan_id": pl.String, "patient_id": pl.String})]
        self.patients = self._read_patients()
        self.roster = self.patients.select("patient_id").with_row_index(RANK)
        deaths = [rows.select(RANK, "death_date") for rows in self._stage("deaths").ranges()]
        if deaths:
            died = pl.concat(deaths).group_by(RANK).agg(pl.col("death_date").min())
            known = self.roster.join(died, RANK, "left", maintain_order="left")["death_date"]
            self.patients = self.patients.with_columns(pl.coalesce("death_date", pl.lit(known)))

    def _read_patients(self) -> pl.DataFrame:
        parts = []
        for extract, sources in enumerate(self.inventory.of("patients")):
            for source, rows in self.reader.batches(sources):
                self.ledger.enter(source, rows[ROW].n_unique(), rows.drop_nulls("reason"))
                rows = rows.filter(IS_READABLE).drop("reason", "column")
                parts.append(rows.with_columns(**{EXTRACT: extract, SOURCE: self.positions[source]}))
            self.ledger.refuse_if_many("patients", sources[0].extract)
        if not parts:
            return MODELS["patients"].blank().drop("site")
        patients, conflicts = staging.merge_patients(pl.concat(parts))
        self._reject_conflicts(conflicts, "patient_id")
        return patients.filter(~self.ledger.withdrawn(patients["patient_id"]))

    def _reject_conflicts(self, conflicts: pl.DataFrame, column: str) -> None:
        conflicts = conflicts.with_columns(reason=pl.lit(reasons.CONFLICT), column=pl.lit(column))
        for (at,), rows in conflicts.sort(SOURCE).group_by(SOURCE, maintain_order=True):
            source = self.inventory.sources[at]
            self.ledger.enter(source, 0, rows)
            self.ledger.refuse_if_many(source.table, source.extract)

    @cached_property
    def _likenesses(self) -> pl.Series:
        return self.roster.select(_likeness(pl.col("patient_id"))).to_series().implode()

    def _stage(self, table: str) -> Stage:
        stage = Stage(table, self.scratch, self.roster.height)
        for extract, sources in enumerate(self.inventory.of(table)):
            for source, rows in self.reader.batches(sources):
                rows = rows.join(self.roster, "patient_id", "left", maintain_order="left")
                is_listed = pl.col(RANK).is_not_null()
                self.ledger.enter(
                    source,
                    rows[ROW].n_unique(),
                    self._explain(rows.filter(pl.col("reason").is_not_null() | ~is_listed)),
                )
                if table == "mri_scans":
                    self.scan_owners.append(rows.select("scan_id", "patient_id"))
                rows = rows.filter(IS_READABLE & is_listed).drop("patient_id", "reason", "column")
                stage.add(rows, extract=extract, source=self.positions[source])
            self.ledger.refuse_if_many(table, sources[0].extract)
        return stage

    def _explain(self, rejected: pl.DataFrame) -> pl.DataFrame:
        is_orphan = IS_READABLE & pl.col(RANK).is_null()
        if rejected.filter(is_orphan).is_empty():
            return rejected
        is_near = _likeness(pl.col("patient_id")).is_in(self._likenesses)
        orphan = pl.when(is_near).then(pl.lit(reasons.NEAR_ORPHAN)).otherwise(pl.lit(reasons.ORPHAN))
        column = pl.when(is_orphan).then(pl.lit("patient_id")).otherwise("column")
        return rejected.with_columns(reason=pl.when(is_orphan).then(orphan).otherwise("reason"), column=column)

    def _with_ids(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(self.roster["patient_id"].gather(rows[RANK])).drop(RANK)

    def read_dated(self, table: str) -> pl.LazyFrame:
        stage, blank = self._stage(table), MODELS[table].blank().drop("site")
        superseded = None
        if table in staging.IDS and stage.runs:
            superseded = staging.find_superseded(stage)
            self._reject_conflicts(self._with_ids(superseded.filter("is_conflict")), staging.IDS[table])
        mending = plan_mending(stage.scan()) if table == "diagnoses" and stage.runs else pl.DataFrame()
        parts: list[Path] = []
        self.profile.add(table, blank)
        for rows in stage.ranges():
            if superseded is not None:
                rows = rows.join(superseded, [SOURCE, ROW], "anti")
            rows = self._with_ids(_finish(table, rows, mending, has_several_extracts=len(stage.extracts) > 1))
            self.profile.add(table, rows)
            parts.append(self.scratch / f"{table}-{len(parts)}.parquet")
            rows.select(blank.columns).write_parquet(parts[-1], compression="lz4")
        return pl.scan_parquet(parts, glob=False, hive_partitioning=False) if parts else blank.lazy()


def _likeness(ids: pl.Expr) -> pl.Expr:
    return ids.str.to_lowercase().str.strip_chars_start("0")


def _finish(table: str, rows: pl.DataFrame, mending: pl.DataFrame, *, has_several_extracts: bool) -> pl.DataFrame:
    if table == "notes":
        rows = staging.join_lines(rows).drop("line")
    if table == "medications":
        rows = code_medications(rows)
    same = [RANK, "date", *(name for name in rows.columns if not name.startswith("_") and name != "date")]
    if table == "diagnoses":
        # G30.9 in one extract and G309 in the next are one diagnosis.
        rows, same = code_diagnoses(rows, mending), [RANK, "date", "clean_code", "system", "name"]
    return staging.add_up(rows, same=same, has_several_extracts=has_several_extracts)
