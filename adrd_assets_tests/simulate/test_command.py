import polars as pl
from typer.testing import CliRunner

from adrd_assets.cli.main import app


def test_the_command_passes_on_its_options(tmp_path):
    options = ["--patients", "40", "--seed", "2", "--subtypes", "0", "--no-notes"]
    assert CliRunner().invoke(app, ["simulate", str(tmp_path), *options]).exit_code == 0
    assert pl.read_csv(tmp_path / "truth.csv")["subtype"].to_list() == [0] * 40
    assert not (tmp_path / "notes.csv").exists()
