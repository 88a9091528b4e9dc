"""From SynthSeg's or FreeSurfer's structures to each scan's regions, head size and quality."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.settings.imaging import Regions

SCAN = ["site", "scan_id"]
_HEAD = ["totalintracranial", "estimatedtotalintracranialvol", "etiv", "intracranialvol", "icv"]
_SIDE = r"^(?:ctx)?(left|right|lh|rh)"


def _squash(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().str.replace_all(r"[^a-z0-9]", "")


def _stem(name: pl.Expr) -> pl.Expr:
    """'Left-Thalamus-Proper', 'left thalamus' and 'thalamus' agree, as do 'lh_insula_volume' and 'ctx-lh-insula'."""
    return _squash(name).str.replace(_SIDE, "").str.replace(r"(volume|proper|area)$", "")


def name_structures(mri_volumes: pl.DataFrame) -> pl.DataFrame:
    """One row per scan, `stem` and `side`. FreeSurfer writes 0 for a structure that it did not find."""
    key = _squash(pl.col("structure"))
    return (
        mri_volumes.filter(pl.col("volume_mm3") > 0)
        .sort("site", "subject", "structure", "volume_mm3")
        .group_by(
            "site",
            scan_id="subject",
            stem=_stem(pl.col("structure")),
            side=key.str.extract(_SIDE).str.head(1),
            maintain_order=True,
        )
        .agg(pl.mean("volume_mm3"), is_parcel=key.str.contains("^(ctx|lh|rh)").any())
    )


def measure_heads(structures: pl.DataFrame) -> pl.DataFrame:
    """Each scan's `head_mm3`: intracranial volume or, at a site that has none (`is_proxy`), both hemispheres' sum."""
    volume = pl.col("volume_mm3")
    heads = structures.group_by(SCAN).agg(
        intracranial=volume.filter(pl.col("stem").is_in(_HEAD)).mean(),
        hemispheres=volume.filter(pl.col("side").is_not_null() & ~pl.col("is_parcel")).sum(),
        is_whole=(pl.col("stem").eq("cerebralwhitematter") & ~pl.col("is_parcel")).any(),
    )
    is_proxy = pl.col("intracranial").is_null().all().over("site")
    head = pl.when(~is_proxy).then("intracranial").when("is_whole").then("hemispheres")
    return heads.select(*SCAN, head_mm3=head, is_proxy=is_proxy).drop_nulls("head_mm3")


def sum_regions(structures: pl.DataFrame, regions: Regions) -> pl.DataFrame:
    """One row per scan, `domain` and `region`, where both sides of every part were measured."""
    rows = [(domain, region, part) for domain in regions for region, parts in regions[domain].items() for part in parts]
    parts = (
        pl.DataFrame(rows, dict.fromkeys(("domain", "region", "stem"), pl.String), orient="row")
        .with_columns(_stem(pl.col("stem")))
        .unique()
        .with_columns(needed=2 * pl.len().over("domain", "region"))
    )
    # A midline structure, such as the brain stem, is both of its sides.
    n_sides = pl.len() + pl.col("side").null_count()
    return (
        structures.join(parts, on="stem", maintain_order="left")
        .group_by(*SCAN, "domain", "region")
        .agg(pl.sum("volume_mm3"), is_complete=n_sides == pl.first("needed"))
        .filter("is_complete")
        .drop("is_complete")
    )


def score_quality(mri_qc: pl.DataFrame, groups: Sequence[str]) -> pl.DataFrame:
    """Each scored scan's `quality`."""
    wanted = pl.select(_squash(pl.lit(pl.Series(groups, dtype=pl.String)))).to_series()
    chosen = pl.col("score").filter(_squash(pl.col("structure")).is_in(wanted.implode()))
    # Rounded, so that three scores of 0.65 are not above 0.65.
    quality = pl.coalesce(chosen.mean(), pl.mean("score")).round(9)
    return mri_qc.group_by("site", scan_id="subject").agg(quality=quality)
