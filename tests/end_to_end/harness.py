"""Runs the binary as a user would, in a home folder of its own."""

import json
import os
import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jsonschema

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["CUBEPROBE_BUILD"])  # A preset's folder. scripts/test sets it.
CPUS = sorted(os.sched_getaffinity(0))
BASE_ISA, FOREIGN_ISA = ("sse4", "neon") if platform.machine() == "x86_64" else ("neon", "sse4")

# A short sweep that is cached, and a tiny one that isn't.
SHORT = ("sweep", "--access", "read", "--time-limit", "150ms")
TINY = ("sweep", "--size", "3MiB", "--time-limit", "150ms")
# For `fleet run`, wherever the tests may be confined to.
SMALL_JOB = ("--size", "3MiB", "--time-limit", "200ms", "--allow-partial")

Json = dict[str, Any]


def validate(document: Json, kind: str) -> None:
    """Stricter than the published schema: a field that it doesn't describe is an error too."""

    def closed(node: Json) -> Json:
        return {"additionalProperties": False} | node if "required" in node else node

    text = (ROOT / "configs" / f"{kind}.schema.json").read_text()
    jsonschema.validate(document, json.loads(text, object_hook=closed))


def statuses(fleet_or_roll: Json) -> dict[str, str]:
    return {node["host"]: node["status"] for node in fleet_or_roll["nodes"]}


def met_a_doubt(verdict: Json) -> bool:
    """The host can always disturb a real run of a check, or move its vCPUs."""
    return any(each["doubts"] for run in verdict["reports"] for each in run["results"])


@dataclass
class Cubeprobe:
    home: Path
    command: Sequence[str] = (str(BUILD / "cubeprobe"),)
    environment: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        passed_on = ("CUBEPROBE_OPENCL_LOADER", "POCL_CACHE_DIR")
        self.environment |= {name: os.environ[name] for name in passed_on if name in os.environ}
        self.environment |= {
            "HOME": str(self.home),
            "PATH": os.defpath,
            # AddressSanitizer otherwise objects to a preloaded library.
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def start(self, *arguments: str, **options: Any) -> "subprocess.Popen[str]":
        pipes: Json = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [*self.command, *arguments]
        return subprocess.Popen(
            command, cwd=self.home, env=self.environment, encoding="utf-8", **pipes
        )

    def run(self, *arguments: str, status: int = 0, **options: Any) -> tuple[str, str]:
        """Its standard output and error."""
        process = self.start(*arguments, **options)
        try:
            output, errors = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == status, errors
        return output, errors

    def json(self, *arguments: str, status: int = 0, **options: Any) -> Json:
        document: Json = json.loads(self.run(*arguments, "--json", status=status, **options)[0])
        if "outliers" in document:
            validate(document, "fleet")
        elif "verdict" in document:
            validate(document, "verdict")
        elif "tool" in document:
            validate(document, "report")
        return document

    def soak(self, *arguments: str) -> Json:
        """The report of a soak with no fault. Whether it has a doubt depends on timing."""
        process = self.start("soak", *arguments, "--json")
        output, errors = process.communicate(timeout=300)
        report: Json = json.loads(output)
        validate(report, "report")
        rates = [each for each in report["results"] if each["description"]["kind"] != "sensor"]
        assert process.returncode == (3 if any(each["doubts"] for each in rates) else 0), errors
        return report

    def refusal(self, *arguments: str, status: int = 2, **options: Any) -> str:
        output, errors = self.run(*arguments, status=status, **options)
        assert output == ""
        return errors

    def cache_files(self) -> list[Path]:
        return sorted(self.home.glob(".cache/cubeprobe/*.cache.json"))

    def trust_cache(self) -> None:
        """Whether a short search is provisional depends on timing, which no test may."""
        for file in self.cache_files():
            cache = json.loads(file.read_text())
            validate(cache, "cache")
            for entry in cache["entries"].values():
                entry["provisional"] = False
            file.write_text(json.dumps(cache))


def inject(cubeprobe: Cubeprobe, fault: str) -> None:
    """One that faults.cpp has."""
    cubeprobe.environment |= {"LD_PRELOAD": str(BUILD / "tests" / "libfaults.so"), "FAULT": fault}


def with_mount(script: str) -> list[str]:
    """Runs a script whose mounts nobody else sees. The words that follow are its "$@"."""
    user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    return ["unshare", *user, "--mount", "sh", "-c", script, "sh"]
