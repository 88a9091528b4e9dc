import subprocess
import sys

import polars as pl


def test_text_decline_keeps_the_order_and_loads_no_torch(tmp_path):
    texts = ["ROS: No memory loss.", "", 'PMH:\n1. Gout, "mild".\n2. Dementia.', "Knee pain."]
    pl.DataFrame({"id": range(4), "text": texts}).write_csv(tmp_path / "sections.csv")
    command = [sys.executable, "-X", "importtime", "-m", "adrd_assets", "text", "decline", tmp_path / "sections.csv"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert (pl.read_csv(done.stdout)["probability"] >= 0.5).to_list() == [False, False, True, False]
    assert b" torch\n" not in done.stderr
