"""How patients are clustered."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from adrd_assets.settings.base import Section

METHOD_NAMES = {
    "ward": "Ward",
    "kmeans": "k-means",
    "kernel_kmeans": "kernel k-means",
    "affinity": "affinity propagation",
    "latent_classes": "latent classes",
}
"""Each is a function of that name, in a module of that name in `subtypes/methods/`."""


def _known_method(name: str) -> str:
    if name not in METHOD_NAMES:
        raise ValueError(f"choose from {', '.join(METHOD_NAMES)}")
    return name


class ClusteringSettings(Section):
    """How patients are clustered."""

    PAPER: ClassVar[dict[str, Any]] = {
        "refine": False,
        "min_share": 0,
        "drop_noise_axes": False,
        "feature_methods": ("kmeans", "kernel_kmeans", "affinity", "latent_classes"),
    }

    k: Annotated[int, Field(ge=2, le=50)] | None = None
    """A fixed number of clusters for every view. Without it, each method chooses its own."""
    max_k: int = Field(8, ge=2, le=50)
    """The most clusters that a method may choose."""
    min_share: float = Field(0.02, ge=0, le=0.25)
    """No cluster holds less than this share of the patients, or fewer than `privacy.min_cell`. 0 lifts both limits."""
    refine: bool = True
    """Improve Ward's clusters with k-means and, for codes, by likelihood."""
    feature_methods: tuple[Annotated[str, AfterValidator(_known_method)], ...] = Field(
        ("latent_classes", "kmeans", "kernel_kmeans", "affinity"), min_length=1
    )
    """The methods for the clinical features. The first is the headline."""
    drop_noise_axes: bool = True
    """Of the `features.axes` MCA axes, cluster only those that are stronger than noise, and at least two."""

    @property
    def ks(self) -> tuple[int, ...]:
        return (self.k,) if self.k else tuple(range(2, self.max_k + 1))
