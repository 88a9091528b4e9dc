import os
import subprocess
import sys
import time
import warnings
from itertools import count, islice

import numpy as np
import psutil
import pytest

from adrd_assets.settings.study import Settings
from benchmarks.planted_codes import Design, plant_codes
from benchmarks.planted_views import judge_trial, plant_features, plant_vectors, try_codes, try_features, try_notes
from resources.processes import Helpers
from resources.work import one_blas_thread

SCRIPT = """
import itertools, os, time
from resources.processes import Helpers
print("started", flush=True)
with Helpers(1) as helpers:
    for pid in helpers.map(lambda _: time.sleep(0.01) or os.getpid(), itertools.count()):
        if pid != os.getpid():
            print(pid, flush=True)
            time.sleep(600)
"""


def wait_for_a_helper(helpers):
    pids = helpers.map(lambda _: time.sleep(0.01) or os.getpid(), count())
    return next(pid for pid in pids if pid != os.getpid())


def test_answers_keep_their_order_and_a_map_may_be_left_unfinished():
    with Helpers(2) as helpers:
        helper = wait_for_a_helper(helpers)
        answers = list(islice(helpers.map(lambda n: time.sleep(n % 3 / 200) or (n, os.getpid()), count()), 60))
    numbers, pids = zip(*answers, strict=True)
    assert numbers == tuple(range(60))
    assert {helper, os.getpid()} <= set(pids)
    assert not psutil.pid_exists(helper)


@pytest.mark.parametrize("view", ["icd", "notes", "features"])
def test_helpers_change_no_bit_of_a_validation(view):
    trial = {
        "icd": lambda: try_codes(plant_codes(Design(patients=200), 0)[0]),
        "notes": lambda: try_notes(plant_vectors(200, 0, shares=(1, 1))[0]),
        "features": lambda: try_features(plant_features(200, 0, shares=(1, 1))[0]),
    }[view]()
    settings = Settings.model_validate({"validation": {"bootstraps": 4, "null_cohorts": 4}})
    with Helpers(1) as helpers, one_blas_thread():
        wait_for_a_helper(helpers)
        shared, alone = (judge_trial(trial, np.zeros(200), settings, spread) for spread in (helpers.map, map))
    assert shared.equals(alone)


def test_a_helpers_error_comes_back_and_it_prints_nothing(capfd):
    def fail(_):
        warnings.warn("CANARY", stacklevel=1)
        raise ValueError("CANARY")

    with Helpers(1) as helpers:
        wait_for_a_helper(helpers)
        with pytest.raises(ValueError, match="CANARY"):
            list(helpers.map(fail, [1]))
    assert "CANARY" not in capfd.readouterr().err


def test_the_caller_does_a_lost_helpers_work():
    caller = os.getpid()
    with Helpers(1) as helpers:
        helper = wait_for_a_helper(helpers)
        answers = helpers.map(lambda n: time.sleep(0.01) or n if os.getpid() == caller else os._exit(1), range(40))
        assert list(answers) == list(range(40))
        assert list(helpers.map(abs, [-1, -2])) == [1, 2]
    assert not psutil.pid_exists(helper)


def test_a_script_runs_once_and_its_helper_dies_with_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "started\n"
        assert parent.stdout.readline().strip().isdigit()
        parent.kill()
        # The pipe ends only once every process that shares it has gone.
        assert parent.communicate(timeout=60)[0] == ""
