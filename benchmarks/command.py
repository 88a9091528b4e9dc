"""Timing the product as a user runs it, start-up included."""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from multiprocessing import get_context
from typing import Any, NamedTuple


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    gibibytes: float
    steps: dict[str, float]
    """Seconds by step, all sites together."""


def time_adrd(*arguments: object) -> Timing:
    time.sleep(2)  # the command waits for files that have only just been written
    started, steps = time.perf_counter(), Counter[str]()
    command = [sys.executable, "-m", "adrd_assets", *map(str, arguments)]
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    for line in run.stderr or ():
        sys.stderr.write(line)
        if step := re.match(r"\s*([\d.]+) s  (\w+)", line):
            steps[step[2]] += float(step[1])
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("The run failed.")
    gibibytes = usage.ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    return Timing(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, gibibytes, dict(steps))


def call_apart(function: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, because a child's peak memory starts from its parent's."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)
