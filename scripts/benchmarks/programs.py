"""Whether programs that others wrote beat `ceiling`, at sizes drawn at random."""

import ctypes
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from .product import BINARY, run, sweep
from .table import Options, Row

RUNS = 50
MOST_SHARE = 1.03


@dataclass(frozen=True)
class Program:
    call: Callable[[], object]
    access: str
    size: int  # The bytes of all its arrays.
    flops: int = 0


def ones(*shape: int) -> NDArray[numpy.float32]:
    return numpy.ones(shape, numpy.float32)


def sgemm(size: int) -> Program:
    side = min(int((size / 12) ** 0.5), 2500)
    left, right, out = (ones(side, side) for _ in range(3))
    return Program(lambda: numpy.matmul(left, right, out=out), "read", 12 * side**2, 2 * side**3)


def gemv(size: int) -> Program:
    side = int((size / 4) ** 0.5)
    matrix, vector, out = ones(side, side), ones(side), ones(side)
    return Program(lambda: numpy.dot(matrix, vector, out=out), "read", 4 * side**2, 2 * side**2)


def add(size: int) -> Program:
    left, right, out = (ones(size // 12) for _ in range(3))
    return Program(lambda: numpy.add(left, right, out=out), "add", size // 12 * 12)


def memcpy(size: int) -> Program:
    source, out = ones(size // 8), ones(size // 8)
    # ctypes calls the C library's memmove, which is its memcpy when the arrays don't overlap.
    return Program(lambda: ctypes.memmove(out.ctypes.data, source.ctypes.data, out.nbytes),
                   "copy", 2 * out.nbytes)


def seconds_of(program: Program) -> float:
    """The best of five batches of 20 ms or more, much as `timeit` would report it."""
    program.call()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        calls = 0
        while calls == 0 or time.perf_counter() - start < 0.02:
            program.call()
            calls += 1
        times.append((time.perf_counter() - start) / calls)
    return min(times)


def under_ceiling(options: Options) -> Iterator[Row]:
    """One sweep gives the bound for all the runs, which are of 1 MiB to 1 GiB."""
    chance = random.Random(options.seed)
    makers = {"OpenBLAS's sgemm": sgemm, "OpenBLAS's gemv": gemv, "NumPy's add": add,
              "glibc's memcpy": memcpy}
    shares: dict[str, list[tuple[float, int]]] = {name: [] for name in makers}
    with tempfile.TemporaryDirectory() as cache:
        sweep("--probe", "curve,compute,launch", "--access", "read,copy,add", "--cache", cache)
        for _ in range(RUNS):
            for name, make in makers.items():
                program = make(int(2 ** chance.uniform(20, 30)))
                ask = [BINARY, "ceiling", "--json", "--quiet", "--cache", cache]
                ask += ["--access", program.access, "--bytes", str(program.size)]
                ask += ["--flops", str(program.flops)] if program.flops else []
                share = run(ask).report["seconds"] / seconds_of(program)
                shares[name].append((share, program.size))
    for name, found in shares.items():
        most, size = max(found)
        beaten = sum(share > MOST_SHARE for share, _ in found)
        median = statistics.median(share for share, _ in found)
        yield Row(
            f"{name}: share of the bound in {RUNS} runs",
            f"median {median:.2f}; most {most:.2f}, at {size // 1024} KiB; {beaten} above",
            "",
            "",
            f"<= {MOST_SHARE}",
            "missed" if beaten else "met",
        )
