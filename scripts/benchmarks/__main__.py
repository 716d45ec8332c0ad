"""Prints a Markdown table of the targets, and exits 1 if one was missed."""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import astuple

from . import (
    against, ceilings, choices, fleets, gate, gpus, launches, machine, programs, reductions, sweeps
)
from .table import Options, Row

TARGETS: dict[str, Callable[[Options], Iterator[Row]]] = {
    "bandwidth": sweeps.bandwidth,
    "sum": sweeps.sum_over_read,
    "choice": choices.over_exhaustive,
    "time": sweeps.first_sweep_time,
    "cache": sweeps.cached_sweep,
    "memory": sweeps.peak_memory,
    "launch": launches.empty_launch,
    "reduce": reductions.random_shapes,
    "caches": machine.caches,
    "ceiling": ceilings.over_likwid,
    "programs": programs.under_ceiling,
    "peaks": machine.peaks,
    "latency": machine.latency,
    "get": machine.get,
    "gate": gate.real_checks,
    "gate-trial": gate.over_half_an_hour,
    "against": against.while_quiet,
    "against-loaded": against.beside_a_load,
    "reports": gate.many_reports,
    "fleet": fleets.many_nodes,
    "gpus": gpus.targets,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--pairs", type=int, default=15, help="15 by default; at least 5")
    parser.add_argument(
        "--peer-huge-pages", action="store_true", help="have glibc give likwid-bench huge pages"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the shapes; 1 by default")
    parser.add_argument("--cases", type=int, default=24, help="shapes or trials; 24 by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"unknown target {unknown.pop()!r}; use {', '.join(TARGETS)}")
    if arguments.pairs < 5:
        parser.error("--pairs must be at least 5")

    print("| What | cubeprobe | Peer | Ratio (95% interval) | Target | Verdict |")
    print("| --- " * 6 + "|", flush=True)
    missed = False
    options = Options(arguments.pairs, arguments.peer_huge_pages, arguments.seed, arguments.cases)
    for name in arguments.targets or TARGETS:
        for row in TARGETS[name](options):
            print("| " + " | ".join(astuple(row)) + " |", flush=True)
            missed = missed or row.verdict == "missed"
    return int(missed)


sys.exit(main())
