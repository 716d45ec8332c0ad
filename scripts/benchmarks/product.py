"""Runs the cubeprobe and the peers' programs that scripts/bench built."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["CUBEPROBE_BUILD"])  # A preset's folder. scripts/bench sets it.
BINARY = str(BUILD / "cubeprobe")


@dataclass(frozen=True)
class Sweep:
    report: dict[str, Any]
    seconds: float
    peak_resident_bytes: int

    def result(self, name: str) -> dict[str, Any]:
        return next(each for each in self.report["results"] if each["id"].endswith("/" + name))

    def value(self, name: str) -> float:
        return float(self.result(name)["value"])


def sweep(*arguments: str) -> Sweep:
    start = time.monotonic()
    command = [BINARY, "sweep", "--json", "--quiet", *arguments]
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


def one_and_all() -> list[int]:
    return sorted({1, default_plan()["read"]["shapes"][0]["workers"]})


def run_peer(program: str, *arguments: str) -> list[float]:
    command = [str(BUILD / "scripts" / "benchmarks" / "peers" / program), *arguments]
    return [float(word) for word in subprocess.check_output(command, text=True).split()]
