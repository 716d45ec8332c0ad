"""Reductions of 256 MiB of f32 in random shapes, beside our own rates and NumPy and Eigen."""

import math
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from .product import default_plan, one_and_all, run_peer, sweep
from .table import Options, Row

OPS = ("sum", "product", "mean", "min", "max", "max-abs", "argmin", "argmax")
BITS = 26


@dataclass(frozen=True)
class Problem:
    op: str
    shape: tuple[int, ...]
    axis: int

    @property
    def dims(self) -> str:
        return "x".join(map(str, self.shape))

    def __str__(self) -> str:
        return f"{self.op} {self.dims} axis {self.axis}"

    @property
    def read_bytes(self) -> int:
        return 4 * math.prod(self.shape)

    @property
    def written_bytes(self) -> int:
        """All three give indices in 64 bits."""
        return self.read_bytes // self.shape[self.axis] * (2 if "arg" in self.op else 1)


def drawn_problems(options: Options) -> Iterator[Problem]:
    """The axes share the tensor's bits at random, one each at least. The ops take turns."""
    chance = random.Random(options.seed)
    for case in range(options.cases):
        rank = chance.randint(1, 4)
        cuts = sorted([0, BITS - rank, *(chance.uniform(0, BITS - rank) for _ in range(rank - 1))])
        shape = [int(2 ** (1 + end - start)) for start, end in zip(cuts, cuts[1:])]
        longest = shape.index(max(shape))
        shape[longest] = 2**BITS // (math.prod(shape) // shape[longest])
        yield Problem(OPS[case % len(OPS)], tuple(shape), chance.randrange(rank))


def our_times(problem: Problem, workers: int, cache: str) -> tuple[float, float]:
    """The seconds that the reduction takes, and that reading and writing as much would."""
    flags = ["--cache", cache, "--max-workers", str(workers), "--access", "read,write"]
    flags += ["--op", problem.op, "--shape", problem.dims, "--axis", str(problem.axis)]
    reads, writes, reduces = (
        next(shape["value"] for shape in result["shapes"] if shape["workers"] == workers)
        for result in sweep(*flags, "--time-limit", "1.6s").report["results"]
    )
    return (
        (problem.read_bytes + problem.written_bytes) / reduces,
        problem.read_bytes / reads + problem.written_bytes / writes,
    )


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
    run = numpy.where(run == 0, 1, run)
    run = numpy.sign(run) if problem.op == "product" else run
    data = numpy.empty(problem.shape, numpy.float32)
    data[...] = numpy.resize(run.astype(numpy.int8), problem.shape)
    return data


def peer_times(problem: Problem) -> dict[str, float]:
    """NumPy asks for huge pages itself. Both get outputs that are already in memory."""
    data = our_data(problem)
    before, after = problem.shape[: problem.axis], problem.shape[problem.axis + 1:]
    out = numpy.ones(before + after, numpy.intp if "arg" in problem.op else numpy.float32)
    method = {"product": "prod", "max-abs": "max"}.get(problem.op, problem.op)

    def reduce() -> None:
        getattr(abs(data) if problem.op == "max-abs" else data, method)(problem.axis, out=out)

    stack = (math.prod(before), problem.shape[problem.axis], math.prod(after))
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, default_plan()["read"]["shapes"][0]["cpus"][:1])
    (eigen,) = run_peer("eigen_peer", problem.op, *map(str, stack))
    times = {"NumPy": seconds_each(reduce), "Eigen": eigen}
    os.sched_setaffinity(0, everywhere)
    return times


def judged(what: str, ratio: float, least: float) -> Row:
    verdict = "met" if ratio >= least else "missed"
    return Row(what, "", "", f"{ratio:.2f}", f">= {least:.2f}", verdict)


def random_shapes(options: Options) -> Iterator[Row]:
    """Each case has the median of three runs. The peers have one thread, and follow each run."""
    for workers in one_and_all():
        shares, gains = [], []
        for problem in drawn_problems(options):
            runs, peers = [], []
            with tempfile.TemporaryDirectory() as cache:
                for _ in range(3):
                    runs.append(our_times(problem, workers, cache))
                    if workers == 1:
                        peers.append(min(peer_times(problem).items(), key=lambda each: each[1]))
            seconds = statistics.median(ours for ours, _ in runs)
            shares.append(statistics.median(plain / ours for ours, plain in runs))
            theirs = ""
            if workers == 1:
                ratios = [peer / ours for (_, peer), (ours, _) in zip(peers, runs)]
                gains.append(statistics.median(ratios))
                theirs = f"{peers[0][0]} takes {gains[-1]:.2f} times as long"
            what = f"{problem}, workers: {workers}"
            yield Row(what, f"{seconds * 1e3:.1f} ms", theirs, f"{shares[-1]:.2f}", "", "")
        yield judged(f"median share, workers: {workers}", statistics.median(shares), 0.9)
        yield judged(f"worst share, workers: {workers}", min(shares), 0.75)
        if gains:
            yield judged("geometric mean over the faster peer", statistics.geometric_mean(gains), 2)
            yield judged("least over the faster peer", min(gains), 1)
