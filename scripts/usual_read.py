"""Prints data/usual-read.csv, from a CSV of Spare Cores' measurements of rented machines.

Usage: python3 scripts/usual_read.py MEASUREMENTS.csv

The input has a row for each instance type, with the columns cloud, type, vendor, family, model,
name, cpus, threads_per_core and lmbench_read (in B/s).
"""

import csv
import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HEADER = """\
# The rate at which rented machines read memory on all their CPUs, in GB/s, by CPU family and number
# of cores. About nine in ten lie between low and high. scripts/usual_read.py makes this file, which
# is built into the program.
#
# These statistics are derived from lmbench measurements by Spare Cores
# (https://github.com/SpareCores/sc-inspector-data, commit 804d3c71). Unlike the rest of cubeprobe,
# this file is licensed under CC-BY-SA-4.0 (https://creativecommons.org/licenses/by-sa/4.0/).
signature,family,cores,low,median,high,machines"""

# The signatures are patterns, as in data/cpu-families.csv. Hypervisors give servers of any age the
# model numbers of Haswell and Broadwell desktops, so those say nothing and are left out.
FAMILIES = {
    "Ivy Bridge-EP": "GenuineIntel-6-62",
    "Haswell-EP": "GenuineIntel-6-63",
    "Broadwell-EP": "GenuineIntel-6-79",
    "Skylake or Cascade Lake": "GenuineIntel-6-85",
    "Ice Lake": "GenuineIntel-6-106",
    "Sapphire Rapids": "GenuineIntel-6-143",
    "Emerald Rapids": "GenuineIntel-6-207",
    "Granite Rapids": "GenuineIntel-6-173",
    "Naples": "AuthenticAMD-23-1",
    "Rome": "AuthenticAMD-23-49",
    "Milan": "AuthenticAMD-25-1",
    "Genoa": "AuthenticAMD-25-17",
    "Turin": "AuthenticAMD-26-@(0|2)",
    "Neoverse-N1": "0x41-0xd0c",
    "Neoverse-V1": "0x41-0xd40",
    "Neoverse-N2": "0x@(41|6d)-0xd49",
    "Neoverse-V2": "0x41-0xd4f",
    "Neoverse-V3": "0x41-0xd84",
}
CORES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
NEAR = 1.5  # A row pools the machines whose cores are within this factor of its own,
FAR = 2.0  # or within this one if those are too few.
ENOUGH = 12
FEWEST = 4
GROWTH = 0.8  # A rate is taken to grow with this power of the cores.
TAIL = 0.05
LEAST_MARGIN = 1.2  # However alike the known machines are, another may differ by this much.
THROTTLED = 4  # A burstable instance that is this many times slower has run out of credit.


@dataclass(frozen=True)
class Machine:
    family: str
    series: str  # Instance types of one series differ only in size.
    cores: int
    rate: float


@dataclass(frozen=True)
class Usual:
    low: float
    median: float
    high: float
    machines: int


def family_of(row: dict[str, str]) -> str | None:
    signature = f"{row['vendor']}-{row['family']}-{row['model']}"
    for family, pattern in FAMILIES.items():
        if family == row["name"] or re.fullmatch(pattern.replace("@", ""), signature):
            return family
    return None


def series_of(row: dict[str, str]) -> str:
    """ecs.c5.large gives ecs.c5, n2-highmem-8 gives n2, and Standard_D4s_v5 Standard_Ds_v5."""
    name = row["type"]
    if row["cloud"] == "azure":
        name = re.sub(r"(?<=[A-Z])[\d-]+", "", name, count=1)
    elif "." in name:
        name = name.rpartition(".")[0]
    else:
        name = name.partition("-")[0] if "-" in name else name.rstrip("0123456789")
    return f"{row['cloud']}/{name}"


def read_machines(file: Path) -> list[Machine]:
    """Those of unlisted CPUs have an empty family."""
    return [
        Machine(
            family_of(row) or "",
            series_of(row),
            max(1, int(row["cpus"]) // int(row["threads_per_core"])),
            float(row["lmbench_read"]),
        )
        for row in csv.DictReader(file.read_text().splitlines())
    ]


def usual_of(machines: Sequence[Machine], cores: int) -> Usual | None:
    """The machines must be of one family."""

    def within(factor: float) -> list[Machine]:
        return [each for each in machines if abs(math.log(each.cores / cores)) <= math.log(factor)]

    near = within(NEAR) if len(within(NEAR)) >= ENOUGH else within(FAR)
    if len(near) < FEWEST:
        return None
    rates = sorted(each.rate * (cores / each.cores) ** GROWTH for each in near)
    left_out = int(TAIL * len(rates))
    median = rates[len(rates) // 2]
    return Usual(
        min(max(rates[left_out], median / THROTTLED), median / LEAST_MARGIN),
        median,
        max(rates[-1 - left_out], median * LEAST_MARGIN),
        len(near),
    )


def table_lines(machines: Sequence[Machine]) -> Iterator[str]:
    yield HEADER
    for family, signature in FAMILIES.items():
        own = [each for each in machines if each.family == family]
        for cores in CORES:
            if usual := usual_of(own, cores):
                rates = [f"{rate / 1e9:.1f}" for rate in (usual.low, usual.median, usual.high)]
                yield ",".join([signature, family, str(cores), *rates, str(usual.machines)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("\n".join(table_lines(read_machines(Path(sys.argv[1])))))
