"""How clusters are described."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from adrd_assets.settings.base import Section


class DescriptionSettings(Section):
    """How clusters are described."""

    PAPER: ClassVar[dict[str, Any]] = {"adjust_for_record_size": False, "rank_by": "ratio", "maps": "umap"}

    adjust_for_record_size: bool = True
    """Call a code enriched only if it also is so among patients with a similar number of codes."""
    rank_by: Literal["evidence", "ratio"] = "evidence"
    """Order a cluster's top codes by chi-square, or by prevalence ratio, which favours rare codes."""
    top: int = Field(10, ge=1, le=50)
    """How many codes or features are marked as a cluster's top ones."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The adjusted P value below which a difference is called significant."""
    maps: Literal["axes", "umap"] = "axes"
    """Draw patients on their two leading principal axes, or with UMAP. Neither changes the clusters."""
