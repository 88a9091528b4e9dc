"""`adrd freeze`"""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from adrd_assets.cli.options import StudyArgument
from adrd_assets.errors import InputError
from adrd_assets.progress import console

if TYPE_CHECKING:
    from resources.study_folder import StudyFolder


def list_frozen(study: "StudyFolder") -> dict[int, Path]:
    """The study's frozen models by number."""
    return {int(path.name): path for path in (study.private / "frozen").glob("*") if path.name.isdecimal()}


def freeze(study: StudyArgument) -> None:
    """Save today's subtypes as a numbered model that refreshes leave alone. Prints its folder."""
    from adrd_assets.audit import log
    from adrd_assets.graph.refresh import locked, refresh
    from adrd_assets.graph.study import Study
    from adrd_assets.schemas.base import Weights
    from adrd_assets.schemas.clusters import CLUSTERING
    from adrd_assets.subtypes.placement.frozen import pack, unpack
    from adrd_assets.subtypes.placement.model import Model

    opened = Study.open(study)
    with locked(opened):
        refresh(opened, ("cluster_model", "cluster_validation", "cluster_names")).raise_for_bad_sites()
        parts = Weights.to_parts(opened.scan("cluster_model").collect())
        model = Model.from_files(parts)
        if not model.placers:
            raise InputError("There is nothing to freeze: no clustering has two clusters of privacy.min_cell patients.")
        verdicts = opened.scan("cluster_validation").collect()
        clusters = (
            opened.scan("cluster_stability").collect().select(*CLUSTERING, "cluster").join(verdicts, on=CLUSTERING)
        )
        names = opened.scan("cluster_names").collect().select(*CLUSTERING, "cluster", "name")
        clusters = clusters.join(names, on=[*CLUSTERING, "cluster"], how="left").sort(*CLUSTERING, "cluster")
        revisions = (revision for record in opened.records("note_embeddings") for revision in record.models.values())
        files = pack(parts, opened.settings, clusters, next(revisions, None))

        # The log remembers the numbers of models that have since been deleted.
        logged = (entry["details"]["number"] for entry in log.read(opened.folder) if entry["event"] == "freeze")
        number = max((0, *logged, *list_frozen(opened.folder))) + 1
        folder = opened.folder.private / "frozen" / str(number)
        folder.parent.mkdir(exist_ok=True)
        opened.folder.scratch.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=opened.folder.scratch))
        for name, content in files.items():
            (draft / name).write_bytes(content)
        versions = {table: opened.records(table)[0].tables[table] for table in ("clusters", "cluster_model")}
        log.record(opened.folder, "freeze", number=number, digest=unpack(draft).digest, versions=versions)
        draft.rename(folder)

    console.print(f"Froze model {number}. It holds no patient-level data, so its folder can go to another site.")
    for view, verdict in verdicts.filter("is_headline").select("view", "verdict").iter_rows():
        if verdict != "supported":
            console.print(f"The {view} clusters are not supported (verdict: {verdict}), so place patients with care.")
    print(folder)
