"""The targets of a plain sweep: its rates beside likwid-bench, its time and its memory."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

from .likwid import KernelFailed, Workload, kernels
from .paired import summarize, take_turns
from .placements import placed_pairs
from .product import default_plan, one_and_all, sweep
from .table import Options, Row, interval, rate_row

MIB = 2**20
ACCESSES = ("read", "write", "copy", "triad")


def one_bandwidth(access: str, workers: int, options: Options) -> Iterator[Row]:
    footprint = default_plan()[access]["footprint_bytes"]
    flags = ["--access", access, "--workers", str(workers), "--size", str(footprint)]
    trial = sweep(*flags)
    peer = Workload(footprint, workers, options.peer_huge_pages)
    kernel = peer.best_kernel(access, trial.value(access))
    flags += ["--cpus", ",".join(map(str, peer.run(kernel, 1).cpus))]
    passes = peer.passes_for(trial.report["seconds"]["measure"], trial.value(access))
    lone_read = (access, workers) == ("read", 1)
    # `clload` loads one word of each line. Unless it is faster, instructions are not the limit.
    theirs = [kernel, "clload"] if lone_read else [kernel]
    turns = placed_pairs(
        lambda: sweep(*flags),
        access,
        lambda: [peer.run(each, passes).rate for each in theirs],
        options.pairs,
    )
    found, *bounds = (
        summarize([(ours, rates[at]) for ours, rates in turns]) for at in range(len(theirs))
    )
    yield rate_row(
        f"{access}, workers: {workers}",
        found,
        1.1 if lone_read else 1.0,
        f", {trial.report['devices'][0]['pages']['huge_share'] or 0:.0%} huge pages",
        f", `{kernel}`, {peer.huge_page_share(kernel):.0%} huge pages",
    )
    for bound in bounds:
        rates = (f"{bound.ours / 1e9:.1f} GB/s", f"{bound.theirs / 1e9:.1f} GB/s, `clload`")
        yield Row("read over a word of each line, workers: 1", *rates, interval(bound), "", "")


def bandwidth(options: Options) -> Iterator[Row]:
    for access in ACCESSES:
        for workers in one_and_all():
            yield from one_bandwidth(access, workers, options)


def sum_over_read(options: Options) -> Iterator[Row]:
    for workers in one_and_all():
        flags = ["--workers", str(workers)]
        pairs = placed_pairs(
            lambda: sweep("--probe", "reduce", *flags),
            "sum",
            lambda: sweep("--access", "read", *flags).value("read"),
            options.pairs,
        )
        found = summarize(pairs)
        yield rate_row(f"sum over read, workers: {workers}", found, 0.95, "", ", our read")


def first_sweep_time(options: Options) -> Iterator[Row]:
    """The peer runs one kernel for each access, store kind and worker count, and tunes nothing."""
    plan = default_plan()

    def runnable(access: str, nontemporal: bool) -> str:
        for kernel in sorted(kernels(access), key=lambda name: "avx" not in name):
            if ("_mem" in kernel) == nontemporal:
                try:
                    Workload(MIB, 1).run(kernel, 1)
                    return kernel
                except KernelFailed:
                    continue
        raise KernelFailed(access)

    chosen = [(access, runnable(access, False)) for access in plan]
    chosen += [(access, runnable(access, True)) for access in ACCESSES if access != "read"]
    runs = [
        (kernel, Workload(plan[access]["footprint_bytes"], shape["workers"]))
        for access, kernel in chosen
        for shape in plan[access]["shapes"]
    ]

    def theirs() -> float:
        start = time.monotonic()
        for kernel, workload in runs:
            workload.run(kernel)
        return time.monotonic() - start

    presets = {"default": 1 / 30, "full": 1 / 3}
    turns = take_turns(
        lambda: [sweep("--no-cache", "--config", preset).seconds for preset in presets],
        theirs,
        options.pairs,
    )
    for at, (preset, most) in enumerate(presets.items()):
        found = summarize([(ours[at], peer) for ours, peer in turns])
        yield Row(
            f"first {preset} sweep",
            f"{found.ours:.1f} s",
            f"{found.theirs:.1f} s, {len(runs)} runs",
            interval(found, 3),
            f"<= {most:.3f}",
            found.against(most=most),
        )


def cached_sweep(options: Options) -> Iterator[Row]:
    pairs = []
    for _ in range(options.pairs):
        with tempfile.TemporaryDirectory() as folder:
            first = sweep("--cache", folder)
            pairs.append((sweep("--cache", folder), first))
    # A search on a busy machine is provisional, and is repeated.
    searches = sum(cached.report["seconds"]["search"] > 0 for cached, _ in pairs)
    yield Row(
        "cached sweeps that searched",
        f"{searches} of {len(pairs)}; {statistics.median(c.seconds for c, _ in pairs):.1f} s each",
        "",
        "",
        "none",
        "missed" if searches else "met",
    )
    figures: dict[str, Callable[[dict[str, Any]], float]] = {
        "time measuring": lambda report: report["seconds"]["measure"],
        "rates": lambda report: statistics.geometric_mean(r["value"] for r in report["results"]),
    }
    for name, figure in figures.items():
        found = summarize([(figure(again.report), figure(first.report)) for again, first in pairs])
        same = found.low <= 1 <= found.high
        verdict = "met" if same else "differs"
        yield Row(f"cached over first sweep, {name}", "", "", interval(found), "1", verdict)


def peak_memory(_: Options) -> Iterator[Row]:
    run = sweep("--no-cache")
    footprint = max(result["footprint_bytes"] for result in run.report["results"])
    excess = (run.peak_resident_bytes - footprint) / MIB
    verdict = "met" if excess <= 64 else "missed"
    ours = f"{footprint / MIB:.0f} MiB + {excess:.1f} MiB"
    yield Row("peak resident memory", ours, "", "", "footprint + 64 MiB", verdict)
