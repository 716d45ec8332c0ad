"""Reductions of 256 MiB of f32, beside our own read and beside NumPy and Eigen."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy
from numpy.typing import NDArray

from .paired import summarize, take_turns
from .product import default_plan, one_and_all, run_peer, sweep
from .table import Options, Row, interval, rate_row

OPS = ("sum", "max", "argmax")
Rates = dict[str, float]


@dataclass(frozen=True)
class Problem:
    shape: tuple[int, ...]
    axis: int

    @property
    def dims(self) -> str:
        return "x".join(map(str, self.shape))

    def __str__(self) -> str:
        return f"{self.dims} axis {self.axis}"

    def traffic(self, op: str) -> int:
        """Bytes read and written. All three give indices in 64 bits."""
        elements = int(numpy.prod(self.shape))
        return 4 * elements + (8 if op == "argmax" else 4) * elements // self.shape[self.axis]


ROUND = [
    Problem((2**26,), 0),
    Problem((8192, 8192), 1),
    Problem((8192, 8192), 0),
    Problem((16, 2**22), 0),
]
ODD = [
    Problem((67000001,), 0),
    Problem((9001, 7457), 1),
    Problem((9001, 7457), 0),
    Problem((19, 3532045), 0),
]
SHORT_ROWS = Problem((2**22, 16), 1)


@contextmanager
def calibrated(workers: int, *flags: str) -> Iterator[Callable[[], Rates]]:
    """Searches once. Each call then measures afresh, and gives the rates on `workers` workers."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["--cache", cache, "--max-workers", str(workers), *flags]
        budget = f"{0.8 * len(sweep(*command).report['results'])}s"

        def measure() -> Rates:
            return {
                result["id"].split("/")[-1].split("-")[0]: shape["value"]
                for result in sweep(*command, "--budget", budget).report["results"]
                for shape in result["shapes"]
                if shape["workers"] == workers
            }

        yield measure


def flags_of(problem: Problem) -> list[str]:
    return ["--op", ",".join(OPS), "--shape", problem.dims, "--axis", str(problem.axis)]


def over_read(options: Options) -> Iterator[Row]:
    for workers in one_and_all():
        with calibrated(workers, "--access", "read") as read:
            for problem in ROUND + ODD:
                with calibrated(workers, *flags_of(problem)) as reduce:
                    pairs = take_turns(reduce, read, options.pairs)
                for op in OPS:
                    found = summarize([(ours[op], theirs["read"]) for ours, theirs in pairs])
                    what = f"{op} {problem}, workers: {workers}"
                    yield rate_row(what, found, 0.85, "", ", our read")


def seconds_each(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    calls = 0
    while calls == 0 or time.perf_counter() - start < 0.1:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def our_data(problem: Problem) -> NDArray[numpy.float32]:
    """What cubeprobe reduces. The speed of an argmax depends on it."""
    run = numpy.arange(251) * 97 % 251 - 125
    data = numpy.empty(problem.shape, numpy.float32)
    data[...] = numpy.resize(numpy.where(run == 0, 1, run).astype(numpy.int8), problem.shape)
    return data


def peer_rates(problem: Problem, data: NDArray[numpy.float32]) -> dict[str, Rates]:
    """NumPy asks for huge pages itself. Both get outputs that are already in memory."""
    kept = tuple(extent for axis, extent in enumerate(problem.shape) if axis != problem.axis)
    numpy_seconds = []
    for op in OPS:
        out = numpy.ones(kept, numpy.intp if op == "argmax" else numpy.float32)
        numpy_seconds.append(seconds_each(partial(getattr(data, op), problem.axis, out=out)))
    matrix = (*problem.shape, problem.axis) if kept else (1, *problem.shape, 1)
    seconds = {"NumPy": numpy_seconds, "Eigen": run_peer("eigen_peer", *map(str, matrix))}
    return {
        peer: {op: problem.traffic(op) / each for op, each in zip(OPS, times)}
        for peer, times in seconds.items()
    }


def over_libraries(options: Options) -> Iterator[Row]:
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, default_plan()["read"]["shapes"][0]["cpus"][:1])
    every_case = []
    for problem in [*ROUND, SHORT_ROWS]:
        data = our_data(problem)
        with calibrated(1, *flags_of(problem)) as reduce:
            turns = take_turns(reduce, partial(peer_rates, problem, data), options.pairs)
        for op in OPS:
            by_peer = {
                peer: [(ours[op], theirs[peer][op]) for ours, theirs in turns]
                for peer in ("NumPy", "Eigen")
            }
            peer = max(by_peer, key=lambda name: summarize(by_peer[name]).theirs)
            every_case.append(by_peer[peer])
            yield rate_row(f"{op} {problem}", summarize(by_peer[peer]), 1, "", f", {peer}")
    os.sched_setaffinity(0, everywhere)

    mean = statistics.geometric_mean
    found = summarize(
        [(mean(a for a, _ in turn), mean(b for _, b in turn)) for turn in zip(*every_case)]
    )
    yield Row("geometric mean", "", "", interval(found), ">= 2.00", found.against(least=2))
