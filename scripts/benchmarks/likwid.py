"""Runs likwid-bench, the peer."""

import functools
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FAMILIES = {
    "read": "load",
    "write": "store",
    "copy": "copy",
    "triad": "stream",
    "sum": "sum",
    "f32": "peakflops_sp",
    "f64": "peakflops(?!_sp)",
}


class KernelFailed(Exception):
    """likwid-bench lists kernels that this CPU can't run, and some that crash."""


@dataclass(frozen=True)
class Run:
    rate: float  # In B/s.
    cpus: list[int]
    flops: float  # Per second.


@dataclass(frozen=True)
class Workload:
    footprint: int
    workers: int
    huge_pages: bool = False

    def start(self, kernel: str, passes: int | None) -> "subprocess.Popen[str]":
        # With -W each thread touches its own part first. likwid's kB is 1000 bytes.
        group = f"N:{self.footprint // 1000}kB:{self.workers}"
        count = ["-i", str(passes)] if passes else []
        tunables = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} if self.huge_pages else {}
        return subprocess.Popen(
            ["likwid-bench", "-t", kernel, "-W", group, *count],
            env=os.environ | tunables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def run(self, kernel: str, passes: int | None = None) -> Run:
        """With no count of passes, likwid-bench finds one itself, as it does for its users."""
        output, _ = self.start(kernel, passes).communicate()
        rate = re.search(r"^MByte/s:\s*([\d.]+)", output, re.MULTILINE)
        flops = re.search(r"^MFlops/s:\s*([\d.]+)", output, re.MULTILINE)
        if not rate or not flops:
            raise KernelFailed(kernel)
        cpus = re.findall(r"Global Thread \d+ running on hwthread (\d+)", output)
        return Run(float(rate[1]) * 1e6, [int(cpu) for cpu in cpus], float(flops[1]) * 1e6)

    def passes_for(self, seconds: float, rate: float) -> int:
        return max(2, round(seconds * rate / self.footprint))

    def huge_page_share(self, kernel: str) -> float:
        """From a run of its own, since watching one would disturb it."""
        process = self.start(kernel, 10)
        resident, huge = 1, 0
        while process.poll() is None:
            try:
                text = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
            except ProcessLookupError:
                break
            sizes = {name: int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", text)}
            resident, huge = max((resident, huge), (sizes["Rss"], sizes["AnonHugePages"]))
            time.sleep(0.02)
        process.communicate()
        return huge / resident

    def best_kernel(
        self, access: str, rough_rate: float, figure: Callable[[Run], float] = lambda run: run.rate
    ) -> str:
        """Every kernel of the family runs once, and the leaders then take turns."""
        passes = self.passes_for(0.2, rough_rate)
        rates: dict[str, list[float]] = {}
        for kernel in kernels(access):
            try:
                rates[kernel] = [figure(self.run(kernel, passes))]
            except KernelFailed:
                continue
        leaders = list(rates)
        for keep in (6, 4, 3, 2):
            leaders = sorted(leaders, key=lambda kernel: -statistics.fmean(rates[kernel]))[:keep]
            for kernel in leaders:
                rates[kernel].append(figure(self.run(kernel, passes)))
        return max(leaders, key=lambda kernel: statistics.fmean(rates[kernel]))


@functools.cache
def kernels(access: str) -> list[str]:
    """The access's family with its `_mem` forms. The `cl*` ones touch one word of each line."""
    listing = subprocess.run(["likwid-bench", "-a"], capture_output=True, text=True).stdout
    return re.findall(rf"^({FAMILIES[access]}(?:_\w+)?) - ", listing, re.MULTILINE)
