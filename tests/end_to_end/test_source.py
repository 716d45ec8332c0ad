"""The structure that docs/architecture.md describes, where the compiler does not enforce it."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from harness import ROOT

SOURCES = [
    file.relative_to(ROOT)
    for layer in ("app", "probes", "kernels", "lib")
    for file in (ROOT / layer).rglob("*.[ch]pp")
]


def headers_of(file: Path) -> list[str]:
    return re.findall(r'^#include "(.*)"', (ROOT / file).read_text(), re.MULTILINE)


def test_includes_between_folders_point_one_way() -> None:
    needs: dict[Path, set[Path]] = defaultdict(set)
    for file in SOURCES:
        for header in headers_of(file):
            needs[file.parent] |= {Path(header).parent} - {file.parent}
    order = list(TopologicalSorter(needs).static_order())  # A cycle raises an error that names it.
    assert order.index(Path("lib/report")) < order.index(Path("lib/io/formats"))


def test_the_code_that_measures_and_the_code_that_concludes_meet_only_at_the_report() -> None:
    measuring = ("lib/runtime", "lib/measure", "kernels", "probes")
    concluding = ("lib/analysis", "lib/io", "lib/cluster")
    for own, other in ((measuring, concluding), (concluding, measuring)):
        for file in SOURCES:
            if str(file).startswith(own):
                assert not [each for each in headers_of(file) if each.startswith(other)], file


def test_a_namespace_is_plain_and_named_after_a_folder_of_its_file() -> None:
    for file in SOURCES:
        opened = re.findall(r"^namespace cubeprobe(.*) \{", (ROOT / file).read_text(), re.MULTILINE)
        for names in opened:
            assert set(names.split("::")[1:]) <= {*file.parent.parts, "HWY_NAMESPACE"}, file
