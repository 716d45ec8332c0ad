"""The targets of the probes that describe the whole machine, and of `get`."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from .likwid import Run, Workload
from .paired import compare, summarize, take_turns
from .product import BINARY, Sweep, one_and_all, sweep
from .table import Options, Row, interval, rate_row

KIB = 1024


def cpus_flag(workers: int) -> list[str]:
    """The CPUs that likwid-bench takes."""
    cpus = Workload(KIB * KIB, workers).run("load", 1).cpus
    return ["--workers", str(workers), "--cpus", ",".join(map(str, cpus))]


def run_all(runs: dict[str, tuple[Workload, str, int]]) -> dict[str, Run]:
    return {name: peer.run(kernel, passes) for name, (peer, kernel, passes) in runs.items()}


def cache_size_rows(sweeps: list[Sweep], workers: int) -> Iterator[Row]:
    for level in (1, 2):
        sizes = [run.result("read-hot")["cache_sizes"][level - 1] for run in sweeps]
        true = sizes[0]["reported_bytes"]
        ratios = [(size["found_bytes"] or 0) / true for size in sizes]
        within = sum(1 / 1.5 <= ratio <= 1.5 for ratio in ratios)
        yield Row(
            f"L{level} size, workers: {workers}",
            f"{statistics.median(ratios) * true / KIB:.0f} KiB",
            f"{true // KIB} KiB, hwloc",
            f"{min(ratios):.2f} to {max(ratios):.2f}; {within} of {len(ratios)} runs within",
            "0.67 to 1.50",
            "met" if within == len(ratios) else "missed",
        )


def caches(options: Options) -> Iterator[Row]:
    for workers in one_and_all():
        ours = partial(sweep, "--probe", "curve", "--access", "read", *cpus_flag(workers))
        trial = ours()
        runs = {}
        for name in ("read-l1", "read-l2"):
            peer = Workload(trial.result(name)["footprint_bytes"], workers, options.peer_huge_pages)
            rate = trial.value(name)
            runs[name] = (peer, peer.best_kernel("read", rate), peer.passes_for(0.2, rate))
        pairs = take_turns(ours, partial(run_all, runs), options.pairs)
        for name, (peer, kernel, _) in runs.items():
            found = summarize([(mine.value(name), theirs[name].rate) for mine, theirs in pairs])
            what = f"{name[-2:].upper()} read of {peer.footprint // KIB} KiB, workers: {workers}"
            yield rate_row(what, found, 0.97, "", f", `{kernel}`")
        yield from cache_size_rows([mine for mine, _ in pairs], workers)


def peaks(options: Options) -> Iterator[Row]:
    for workers in one_and_all():
        ours = partial(sweep, "--probe", "compute", *cpus_flag(workers))
        # Its kernels load a vector for every 15 multiply-adds, which must come from L1.
        peer = Workload(16 * KIB * workers, workers)
        rate = ours().value("f64") / 4
        runs = {
            name: (peer, peer.best_kernel(name, rate, lambda run: run.flops), passes)
            for name, passes in dict.fromkeys(("f32", "f64"), peer.passes_for(0.3, rate)).items()
        }
        pairs = take_turns(ours, partial(run_all, runs), options.pairs)
        for name, (_, kernel, _) in runs.items():
            found = summarize([(mine.value(name), theirs[name].flops) for mine, theirs in pairs])
            what = f"{name} peak, workers: {workers}"
            yield rate_row(what, found, 0.97, "", f", `{kernel}`", "FLOP/s")


def latency(options: Options) -> Iterator[Row]:
    """The two chases take turns within each run, in the same memory."""
    runs = [sweep("--probe", "latency", "--no-cache") for _ in range(options.pairs)]
    found = summarize([(run.value("huge-pages"), run.value("sequential")) for run in runs])
    yield Row(
        "random over sequential chase",
        f"{found.ours * 1e9:.0f} ns",
        f"{found.theirs * 1e9:.1f} ns, sequential",
        interval(found, 1),
        ">= 5",
        found.against(least=5),
    )


def seconds_of(*arguments: str) -> float:
    repeats = 20
    start = time.perf_counter()
    for _ in range(repeats):
        subprocess.run([BINARY, *arguments], capture_output=True, check=True)
    return (time.perf_counter() - start) / repeats


def get(options: Options) -> Iterator[Row]:
    """With all of a full sweep in the cache. `topology` is a start-up and one topology load."""
    with tempfile.TemporaryDirectory() as cache:
        full = sweep("--config", "full", "--cache", cache)
        took = f"{full.seconds:.0f} s, {len(full.report['results'])} results"
        yield Row("full sweep", took, "", "", "about 60 s", "")
        found = compare(
            partial(seconds_of, "get", "read", "--cache", cache),
            lambda: 4 * seconds_of("--version") + seconds_of("topology"),
            options.pairs,
        )
    yield Row(
        "`get`",
        f"{found.ours * 1e3:.1f} ms",
        f"{found.theirs * 1e3:.1f} ms, 5 `--version` and a topology load",
        interval(found),
        "<= 1.00",
        found.against(most=1),
    )
