"""Checks the syntax of each source by itself, where no other source can hide a missing include.

Usage: compile_alone.py BUILD-FOLDER FILE...
It checks those files, and the sources that include them. The build has no precompiled headers.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@cache
def included_by(file: Path) -> list[Path]:
    """The project's files that this one includes directly."""
    names = re.findall(r'^#include "(.*?)"', file.read_text(), re.MULTILINE)
    places = [folder / name for name in names for folder in (ROOT, ROOT / "tests", file.parent)]
    return [place.resolve() for place in places if place.is_file()]


def reached_from(source: Path) -> set[Path]:
    found, waiting = {source}, [source]
    while waiting:
        new = set(included_by(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def compilers(build: Path) -> dict[Path, list[str]]:
    """Each C++ source, with the compiler and options of the unit that it is part of."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"])
        for source in included_by(unit) if unit.name == "UnifiedSource.cpp" else [unit]:
            if source.suffix == ".cpp" and not source.is_relative_to(build):
                found[source] = words[:words.index("-o")]
    return found


def compiles(source: Path, compiler: list[str], build: Path) -> bool:
    # The units' own build gives the warnings, and checks the other SIMD targets.
    command = [*compiler, "-fsyntax-only", "-w", "-DHWY_COMPILE_ONLY_STATIC", str(source)]
    done = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{source} doesn't compile alone:\n{done.stderr}", file=sys.stderr)
    return done.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    chosen = [each for each in compilers(build).items() if reached_from(each[0]) & set(files)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda each: compiles(each[0], each[1], build), chosen))
    print(f"{sum(passed)} of {len(passed)} sources compile alone")
    return int(not all(passed))


sys.exit(main())
