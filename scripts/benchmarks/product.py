"""Runs the cubeprobe that scripts/build made."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BINARY = Path(__file__).parents[2] / "build" / "cubeprobe"


@dataclass(frozen=True)
class Sweep:
    report: dict[str, Any]
    seconds: float
    peak_resident_bytes: int

    def result(self, name: str) -> dict[str, Any]:
        return next(each for each in self.report["results"] if each["id"].endswith("/" + name))

    def rate(self, name: str) -> float:
        return float(self.result(name)["value"])


def sweep(*arguments: str) -> Sweep:
    start = time.monotonic()
    command = [str(BINARY), "sweep", "--json", "--quiet", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Sweep(json.loads(output), time.monotonic() - start, usage.ru_maxrss * 1024)


def default_plan() -> dict[str, dict[str, Any]]:
    """The steps of a default sweep, by the last part of their ids."""
    return {step["id"].split("/")[-1]: step for step in sweep("--dry-run").report["plan"]}
