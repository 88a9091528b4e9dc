"""From codes to clusters with ehrapy. It needs an environment of its own, so this file imports nothing of ours.

python benchmarks/peer.py STUDY    # with ehrapy 0.12, leidenalg, pyarrow and pynndescent<0.6
"""

import sys
from pathlib import Path

import anndata
import ehrapy as ep
import pandas as pd
from sklearn.metrics import adjusted_rand_score

study = Path(sys.argv[1])
rows = pd.read_parquet(study / "inbox/site/1/diagnoses", columns=["patient_id", "code"])
is_dementia = rows["code"].str.match(r"290|294|331|F0[1-3]|G3[01]")
rows = rows[~is_dementia & rows["patient_id"].isin(rows["patient_id"][is_dementia])]
table = anndata.AnnData(rows.groupby(["patient_id", "code"]).size().unstack(fill_value=0).astype("float32"))
ep.pp.log_norm(table, offset=1)
ep.pp.pca(table)
ep.pp.neighbors(table)
ep.tl.leiden(table)
truth = pd.read_parquet(study / "truth").set_index("patient_id")["subtype"]
print(adjusted_rand_score(truth[table.obs_names], table.obs["leiden"]))
