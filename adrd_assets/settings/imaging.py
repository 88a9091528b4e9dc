"""How symptoms from notes are checked against MRI."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from adrd_assets.settings.base import Section

Domain = Literal["memory", "executive", "motor", "language", "visuospatial", "neuropsychiatric", "sleep"]
Regions = dict[Domain, dict[str, Annotated[tuple[str, ...], Field(min_length=1)]]]

_REGIONS: Regions = {
    "memory": {
        "hippocampus": ("hippocampus",),
        "entorhinal_cortex": ("entorhinal",),
        "prefrontal_cortex": (
            *("superiorfrontal", "rostralmiddlefrontal", "lateralorbitofrontal", "medialorbitofrontal"),
            *("parsopercularis", "parstriangularis", "parsorbitalis"),
        ),
    },
    "motor": {
        "primary_motor_cortex": ("precentral",),
        "secondary_motor_cortex": ("caudalmiddlefrontal", "paracentral"),
        **{name: (name,) for name in ("caudate", "putamen", "pallidum", "accumbens", "thalamus")},
        "cerebellar_grey_matter": ("cerebellum cortex",),
        "cerebellar_white_matter": ("cerebellum white matter",),
    },
}


class ImagingSettings(Section):
    """How symptoms from notes are checked against MRI."""

    PAPER: ClassVar[dict[str, Any]] = {"adjust_for_site": False}

    max_days: int = Field(365, ge=0)
    """A scan counts if it was taken within this many days of the note, before or after."""
    min_qc: float = Field(0.65, ge=0, le=1)
    """A scan's mean quality score must be above this."""
    qc_groups: tuple[str, ...] = ("thalamus", "putamen+pallidum", "hippocampus+amygdala")
    """The columns of SynthSeg's quality table that are averaged. If a scan has none of them, all that it has are."""
    regions: Regions = Field(_REGIONS, min_length=1)
    """For each symptom domain, the regions to test, each with the structures whose two sides add up to it."""
    adjust_for_site: bool = True
    """Adjust for the site as well as for age and sex, since scanners and note-writing both differ between sites."""
    min_group: int = Field(11, ge=2)
    """A region is tested only with this many patients who have the symptom, and as many who do not."""
    simulations: int = Field(1000, ge=1)
    """How many simulated cohorts estimate each test's power."""
