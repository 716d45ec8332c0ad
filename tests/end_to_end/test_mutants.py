"""scripts/mutate is too slow for every change, but its faults must go on fitting the source."""

import subprocess
import sys

from harness import ROOT

CHECK = """
from mutants.edit import ROOT
from mutants.guards import GUARDS
from mutants.kernels import BATCHES
edits = [guard.removal for guard in GUARDS]
edits += [edit for faults, _ in BATCHES for kind in faults.values() for edit in kind]
print(len([edit.applied_to((ROOT / edit.file).read_text()) for edit in edits]))
"""


def test_every_fault_has_its_place_in_the_source() -> None:
    assert int(subprocess.check_output([sys.executable, "-Bc", CHECK], cwd=ROOT / "scripts")) > 60
