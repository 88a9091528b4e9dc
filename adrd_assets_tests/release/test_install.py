import os
import subprocess
import sys
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from adrd_assets.symptoms.card import STARTER_ENCODER
from resources.models import locate_model

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_of_the_three_packages():
    shipped = {each.distribution_path for each in WheelBuilder(str(ROOT)).recurse_included_files()}
    files = (path for name in ("adrd_assets", "resources", "sensors") for path in (ROOT / name).rglob("*"))
    assert shipped == {str(path.relative_to(ROOT)) for path in files if path.is_file() and path.suffix != ".pyc"}


def test_gathered_models_load_offline_under_the_same_revision(tmp_path):
    subprocess.run([sys.executable, "-m", "adrd_assets", "models", tmp_path], check=True)
    assert not any(path.is_symlink() for path in tmp_path.rglob("*"))
    probe = (
        "from pathlib import Path; from resources.models import *; "
        f"model = locate_model('{STARTER_ENCODER}', root=Path()); load_tokenizer(model); load_network(model); "
        "print(model.path)"
    )
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    found = Path(subprocess.check_output([sys.executable, "-c", probe], env=env, text=True).strip())
    assert found.is_relative_to(tmp_path) and found.name == locate_model(STARTER_ENCODER, root=tmp_path).revision
