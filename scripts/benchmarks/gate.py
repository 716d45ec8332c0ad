"""The gate on this machine, and how reading reports scales."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from .paired import summarize, take_turns
from .product import BINARY, Sweep, run, sweep
from .table import Options, Row, interval

CPUS = sorted(os.sched_getaffinity(0))
NHC_SECONDS = 5


def checks(baseline: str, count: int, *flags: str, cpus: list[int] = CPUS) -> list[Sweep]:
    command = ["taskset", "-c", ",".join(map(str, cpus)), BINARY, "check", "--json"]
    return [run([*command, "--baseline", baseline, *flags], (0, 1, 3)) for _ in range(count)]


def verdict_row(what: str, done: list[Sweep], never: str) -> Row:
    counts = Counter(each.report["verdict"] for each in done)
    found = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    return Row(what, found, "", "", f"no {never}", "missed" if counts[never] else "met")


def time_row(what: str, done: list[Sweep]) -> Row:
    times = [each.seconds for each in done]
    found = f"median {statistics.median(times):.1f} s, longest {max(times):.1f} s"
    verdict = "met" if max(times) <= NHC_SECONDS else "missed"
    return Row(what, found, "", "", f"<= {NHC_SECONDS} s", verdict)


def real_checks(_: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        baseline = f"{folder}/baseline.json"
        flags = ["--config", "quick", "--no-cache", "--json", "--output", baseline]
        results = run([BINARY, "baseline", *flags]).report["results"]
        spans = [[each[key] for each in results] for key in ("noise", "detectable")]
        found = "noise {:.0%} to {:.0%}; detects {:.0%} to {:.0%}".format(
            *(end(span) for span in spans for end in (min, max))
        )
        yield Row("a `quick` baseline of 10 runs", found, "", "", "", "")

        unchanged = checks(baseline, 50)
        yield verdict_row("50 checks, unchanged", unchanged, "regression")
        yield time_row("those that passed", [c for c in unchanged if c.report["verdict"] == "pass"])
        strict = checks(baseline, 10, "--must-detect", "20%")
        yield verdict_row("10 checks, with `--must-detect 20%`", strict, "regression")
        with ExitStack() as loops:
            for cpu in CPUS:
                command = ["taskset", "-c", str(cpu), sys.executable, "-c", "while True: pass"]
                loops.callback(loops.enter_context(subprocess.Popen(command)).kill)
            busy = checks(baseline, 10, "--budget", "4s")
        yield verdict_row("10 checks, a busy loop on every CPU", busy, "pass")
        yield time_row("those, with `--budget 4s`", busy)
        if len(CPUS) > 1:
            confined = checks(baseline, 10, cpus=CPUS[1:])
            yield verdict_row("10 checks on fewer CPUs", confined, "pass")


def made_faster(baseline: str, factor: float) -> str:
    """Writes a copy of a baseline in which every result is that much faster."""
    stored = json.loads(Path(baseline).read_text())
    for report in stored["reports"]:
        for result in report["results"]:
            result["value"] *= factor
    Path(f"{baseline}.faster.json").write_text(json.dumps(stored))
    return f"{baseline}.faster.json"


def share_row(what: str, done: list[Sweep], verdict: str, least: float, most: float) -> Row:
    count = sum(each.report["verdict"] == verdict for each in done)
    target = f"<= {most:.0%}" if most < 1 else f">= {least:.0%}"
    met = least <= count / len(done) <= most
    return Row(what, f"{count} of {len(done)}", "", "", target, "met" if met else "missed")


def over_half_an_hour(_: Options) -> Iterator[Row]:
    """Records a baseline every five minutes, and checks against all of them so far in turn."""
    unchanged: list[Sweep] = []
    slower: list[Sweep] = []
    with tempfile.TemporaryDirectory() as folder:
        baselines = []
        for number in range(6):
            end = time.monotonic() + 305
            path = f"{folder}/{number}.json"
            run([BINARY, "baseline", "--config", "quick", "--no-cache", "--json", "--output", path])
            baselines.append((path, made_faster(path, 4 / 3)))
            while time.monotonic() < end:
                as_recorded, faster = baselines[len(slower) % len(baselines)]
                unchanged += checks(as_recorded, 2)
                slower += checks(faster, 1)
    yield share_row("unchanged: regressions", unchanged, "regression", 0, 0.01)
    yield share_row("unchanged: passes", unchanged, "pass", 0.9, 1)
    yield share_row("a baseline a third faster: regressions", slower, "regression", 0.9, 1)
    yield time_row("all those checks", unchanged + slower)


def many_reports(options: Options) -> Iterator[Row]:
    report = sweep("--config", "quick", "--no-cache").report
    with tempfile.TemporaryDirectory() as name:
        for count in (100, 1000):
            (Path(name) / str(count)).mkdir()
            for at in range(count):
                report["created_at"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at * 3600))
                (Path(name) / str(count) / f"{at}.json").write_text(json.dumps(report, indent=2))

        def judged(count: int) -> Sweep:
            folder = f"{name}/{count}"
            outputs = [f"--output={name}/out.{kind}" for kind in ("html", "csv", "xml", "prom")]
            return run([BINARY, "compare", "--baseline", folder, "--candidate", folder, "--json",
                        *outputs], (0, 3))

        pairs = take_turns(lambda: judged(1000), lambda: judged(100), options.pairs)
    seconds = summarize([(many.seconds, few.seconds) for many, few in pairs])
    memory = summarize([(many.peak_resident_bytes, few.peak_resident_bytes) for many, few in pairs])
    for what, found, unit, scale in (("time", seconds, "s", 1), ("memory", memory, "MiB", 2**20)):
        yield Row(
            f"`compare` of 1,000 reports a side, to five formats: {what}",
            f"{found.ours / scale:.3g} {unit}",
            f"{found.theirs / scale:.3g} {unit}, 100 reports",
            interval(found, 1),
            "<= 12",
            found.against(most=12),
        )
