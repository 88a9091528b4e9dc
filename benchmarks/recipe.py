"""Method A as published, written the plain way with pandas, scikit-learn, SciPy, UMAP and POT.

It stops at the enrichment table: no topics, validation, figures or report. Random code vectors stand in for Choi's.
"""

import resource
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ENCODED_NOTES = 30
"""The encoder is timed on this many notes, and its time is scaled by characters."""


def time_recipe(extract: Path, encoder: str) -> tuple[dict[str, float], float]:
    """Seconds by stage, and the peak memory in GiB."""
    seconds: dict[str, float] = {}

    @contextmanager
    def stage(name: str, scale: float = 1) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] = seconds.get(name, 0) + scale * (time.perf_counter() - start)

    with stage("start-up"):
        import numpy as np
        import pandas as pd
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.stats import chi2_contingency
        from sklearn.metrics import silhouette_score

    def cluster(points: np.ndarray) -> np.ndarray:
        tree = linkage(points, "ward")
        cuts = [fcluster(tree, k, "maxclust") for k in range(2, 9)]
        return max(cuts, key=lambda labels: silhouette_score(points, labels))

    with stage("reading and cohort"):
        rows = pd.read_parquet(extract / "diagnoses")
        is_dementia = rows["code"].str.match(r"290|294|331|F0[1-3]|G3[01]")
        rows = rows[~is_dementia & rows["patient_id"].isin(rows["patient_id"][is_dementia])]
    with stage("code vectors"):
        counts = rows.groupby(["patient_id", "code"]).size().unstack(fill_value=0)
        vectors = counts.to_numpy() @ np.random.default_rng(0).normal(size=(counts.shape[1], 300))
    with stage("clusters"):
        labels = cluster(vectors)
    with stage("description"):
        for label in np.unique(labels):
            for code in counts:
                chi2_contingency(pd.crosstab(labels == label, counts[code].to_numpy() > 0))
    if (extract / "notes").exists():
        with stage("start-up"):
            import ot
            import umap

            from benchmarks.note_encoding import make_reference
            from resources.models import locate_model

            encode = make_reference(locate_model(encoder, root=Path.cwd()))
        notes = pd.read_parquet(extract / "notes").sort_values("date").groupby("patient_id").last()
        notes = notes[notes.index.isin(counts.index) & (notes["text"].str.len() >= 512)]
        encode(["The first call is slow, and must not be scaled up."])
        sample = notes["text"].sample(ENCODED_NOTES, random_state=0)
        with stage("note vectors", scale=notes["text"].str.len().sum() / sample.str.len().sum()):
            encoded = np.array([encode(textwrap.wrap(text, 1024)).mean(axis=0) for text in sample])
        rng = np.random.default_rng(0)
        embedded = rng.choice(encoded, len(notes)) + rng.normal(size=(len(notes), encoded.shape[1])) * encoded.std(0)
        with stage("note vectors"):
            points, providers = umap.UMAP(random_state=0).fit_transform(embedded), notes["provider_id"]
            reference = points[providers == providers.mode()[0]]
            for provider in providers.dropna().unique():
                own = (providers == provider).to_numpy()
                points[own] = ot.da.EMDTransport().fit(Xs=points[own], Xt=reference).transform(Xs=points[own])
        with stage("clusters"):
            cluster(points)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
