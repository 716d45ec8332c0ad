"""Reports with chosen figures, made from a real one."""

import copy
import json
import math
import random
from datetime import datetime, timedelta
from pathlib import Path

from harness import Json

# Text that some format could take for its own.
NASTY = '=1+1 "a\\n",\'b\'\n</script><img src=x> &amp; | *c* {{d}} ]]> é\t\x1b[2J'


def varied(report: Json, factor: float = 1, run: int = 0, noise: float = 0.01) -> Json:
    """The report, `run` hours later and on a quiet machine.

    It names no placement, so it is compared with a real run wherever a guest's host has put that.
    """
    made = copy.deepcopy(report)
    chance = random.Random(run)
    made["created_at"] = f"{datetime(2026, 1, 1) + timedelta(hours=run):%Y-%m-%dT%H:%M:%SZ}"
    for result in made["results"]:
        if result["status"] == "ok":
            result["value"] *= factor * (1 + chance.uniform(-noise, noise))
            result["measurement"] |= {"busy": False, "throttled": False, "samples": 20}
            result["measurement"]["host_placement"] = None
    return made


def save(file: Path, document: object) -> str:
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(document))
    return str(file)


def save_baseline(file: Path, report: Json, factor: float = 1) -> str:
    reports = [varied(report, factor, run) for run in range(8)]
    return save(file, {"schema_version": 1, "reports": reports})


def save_fleet(folder: Path, report: Json, count: int) -> None:
    for node in range(count):
        save(folder / f"n{node}.json", varied(report, run=node) | {"host": f"n{node}"})


def with_nasty_text(report: Json) -> Json:
    made = varied(report, noise=0)
    made["host"] = made["devices"][0]["name"] = NASTY
    made["labels"] = {"rack": NASTY, NASTY: "key", "a-b": "1", "a_b": "2"}
    made["results"][0]["warnings"] = [NASTY]
    made["results"][0]["configuration"]["variant"] = NASTY
    made["results"][1] |= {"status": "failed", "reason": NASTY, "value": None}
    return made


def with_many_cpus(report: Json) -> Json:
    """Rates with a knee at 24 workers of 128, and 48 by 48 pairs of CPUs."""
    made = varied(report)
    for result in made["results"]:
        if result["id"].startswith("cpu/bandwidth/"):
            top = result["value"] = result["value"] * 9
            result["shapes"] = [
                {"workers": count, "variant": "made-up", "value": top * math.tanh(count / 13)}
                for count in (128, 64, 32, 24, 16, 8)
            ]
            result["saturation"] |= result["shapes"][3] | {"reached": True}
            result["configuration"]["workers"] = 128
    side = {"label": "CPU", "ids": list(range(48))}
    values = [
        [None if a == b else 2e-8 + 6e-8 * (a // 8 != b // 8) + 9e-8 * (a // 24 != b // 24)
         for b in range(48)]
        for a in range(48)
    ]
    matrix = {"rows": side, "columns": side, "unit": "s", "sampled": False, "values": values}
    made["results"].append(
        {"id": "cpu/pairs/latency", "status": "ok", "unit": "s", "value": 1e-7, "matrix": matrix}
    )
    return made
