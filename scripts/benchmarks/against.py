"""`check --against` beside hyperfine, on real programs of about 200 ms."""

import json
import multiprocessing
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from .gate import share_row
from .product import BINARY, Sweep, run
from .table import Options, Row

SECONDS = 0.2
MOST_SECONDS = 20
Command = Callable[[float], list[str]]  # For this much work, in no particular unit.


def seconds_of(command: list[str]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def by_time(command: Command) -> Command:
    """Makes its argument the multiple of 200 ms that it takes."""
    short, long = seconds_of(command(0.5)), seconds_of(command(1.5))
    return lambda share: command(0.5 + (share * SECONDS - short) / (long - short))


def programs(folder: Path) -> list[Command]:
    text = Path(statistics.__file__).read_bytes() * 400

    def compress(work: float) -> list[str]:
        (folder / f"{work:.4f}").write_bytes(text[: int(work * 3e6)])
        return ["gzip", "-9", "-c", str(folder / f"{work:.4f}")]

    def fill_a_dict(work: float) -> list[str]:
        loop = f"d = {{}}\nfor i in range({int(work * 1e6)}): d[i * 7919 % 100003] = i * i"
        return [sys.executable, "-S", "-c", loop]

    return [by_time(compress), by_time(fill_a_dict)]


def load_now_and_then(seed: int) -> None:
    """Copies memory for 0.5 to 3 s, and rests for as long. All copies of it keep in step."""
    chance = random.Random(seed)
    half = 32 << 20
    memory = bytearray(2 * half)
    change = time.monotonic()
    while True:
        change += chance.uniform(0.5, 3)
        while time.monotonic() < change:
            memory[:half] = memory[half:]
        change += chance.uniform(0.5, 3)
        time.sleep(max(0, change - time.monotonic()))


def hyperfine_accuses(old: list[str], new: list[str]) -> bool:
    """By its default runs, if the means differ by over 2% and by 2.5 of their standard errors."""
    with tempfile.NamedTemporaryFile("r") as file:
        command = ["hyperfine", "-N", "--warmup=1", "--style=none", f"--export-json={file.name}"]
        command += [shlex.join(old), shlex.join(new)]
        subprocess.run(command, check=True, capture_output=True)
        before, after = json.load(file)["results"]
    error = sum(each["stddev"] ** 2 / len(each["times"]) for each in (before, after)) ** 0.5
    return bool(after["mean"] - before["mean"] > max(0.02 * before["mean"], 2.5 * error))


def trials(setting: str, commands: list[Command], count: int) -> Iterator[Row]:
    every: list[Sweep] = []
    for slowdown, times, least in ((0, count, 0), (0.05, count, 0.9), (0.3, count // 4, 1)):
        ours, accused = [], []
        for at in range(times):
            command = commands[at % len(commands)]
            old, new = command(1), command(1 + slowdown)
            check = [BINARY, "check", "--json", "--against", shlex.join(old), "--", *new]
            ours.append(run(check, (0, 1, 3)))
            if slowdown < 0.3 and at < times // 2:
                accused.append(hyperfine_accuses(old, new))
        what = f"{setting}, {slowdown:.0%} slower"
        row = share_row(f"{what}: regressions", ours, "regression", least, 1 if least else 0.01)
        theirs = f"hyperfine: {sum(accused)} of {len(accused)}" if accused else ""
        yield Row(row.what, row.ours, theirs, "", row.target, row.verdict)
        if not slowdown:
            yield share_row(f"{what}: passes", ours, "pass", 0.95, 1)
        every += ours
    seconds = [each.seconds for each in every]
    found = f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    verdict = "met" if max(seconds) <= MOST_SECONDS else "missed"
    yield Row(f"{setting}: time", found, "", "", f"<= {MOST_SECONDS} s", verdict)


def while_quiet(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from trials("quiet", programs(Path(folder)), options.cases)


def beside_a_load(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as loads:
        commands = programs(Path(folder))
        for _ in os.sched_getaffinity(0):
            load = multiprocessing.Process(target=load_now_and_then, args=(options.seed,))
            load.start()
            loads.callback(load.kill)
        yield from trials("beside a load", commands, options.cases)
