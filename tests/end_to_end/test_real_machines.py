"""`doctor` and the table of usual rates, on other people's records of real machines."""

import csv
import re
import runpy
import shutil
from pathlib import Path

import pytest

from harness import ROOT, Cubeprobe, Json
from system_files import UDEV, diagnose, found, write

REAL = ROOT.parent / "shared" / "real"
pytestmark = pytest.mark.skipif(not REAL.is_dir(), reason="there are no files of real machines")
OF_CHANNELS = {"empty-memory-channels", "uneven-memory-channels", "missing-memory"}
UDEV_KEEPS = 16383


def rented_servers() -> list[dict[str, str]]:
    rows = list(csv.DictReader((REAL / "rented/expected.csv").read_text().splitlines()))
    assert rows
    return rows


def modules_in(diagnosis: Json) -> list[Json]:
    return [slot for slot in diagnosis["platform"]["memory_slots"] if slot["bytes"] > 0]


def copy_with_memory(source: Path, root: Path, installed: int, share: float = 0.98) -> Path:
    """A copy of a machine's files, whose kernel has a share of so many bytes."""
    nodes = shutil.ignore_patterns("node")
    shutil.copytree(source, root, ignore=nodes, copy_function=shutil.copyfile)
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    total = f"Node 0 MemTotal: {int(installed * share) >> 10} kB"
    write(root, {"sys/devices/system/node/node0/meminfo": total})
    return root


def cut_as_udev_does(root: Path) -> None:
    """Gives each slot as many bytes of other keys as dmi_memory_id prints for a module."""
    printed = ""
    for line in (root / UDEV).read_text().splitlines():
        if line.startswith("E:MEMORY_DEVICE_"):
            printed += line.removeprefix("E:") + "\n"
        if slot := re.match(r"E:(MEMORY_DEVICE_\d+)_BANK_LOCATOR", line):
            printed += "".join(f"{slot[1]}_OTHER_{key}={'0' * 20}\n" for key in range(12))
    assert len(printed) > UDEV_KEEPS
    write(root, {UDEV: "\n".join(f"E:{line}" for line in printed[:UDEV_KEEPS].splitlines())})


@pytest.mark.parametrize("folder", ["rented", "udev/rented"])
def test_rented_servers_have_the_right_bus(cubeprobe: Cubeprobe, folder: str) -> None:
    for row in rented_servers():
        diagnosis = diagnose(cubeprobe, REAL / folder / row["machine"])
        assert diagnosis["memory"] == {key: int(row[key]) for key in diagnosis["memory"]}, row
        has_empty = row["channels_filled"] != row["channels"]
        expected = {"empty-memory-channels"} if has_empty else set()
        assert OF_CHANNELS & {*found(diagnosis)} == expected, row
        assert "memory-under-its-speed" not in found(diagnosis)


@pytest.mark.parametrize("share", [0.975, 0.985])
def test_a_module_that_is_missing_beyond_the_cut_is_found(
    cubeprobe: Cubeprobe, tmp_path: Path, share: float
) -> None:
    tried = 0
    for row in rented_servers():
        stored = REAL / "udev/rented" / row["machine"]
        listed = modules_in(diagnose(cubeprobe, stored))
        whole = diagnose(cubeprobe, REAL / "rented" / stored.name)
        sizes = [each["bytes"] for each in modules_in(whole)]
        for missing in {0, *sizes[len(listed):]}:
            root = copy_with_memory(stored, tmp_path / str(tried), sum(sizes) - missing, share)
            diagnosis = diagnose(cubeprobe, root)
            tried += 1
            if row["channels_filled"] == row["channels"]:
                assert bool(OF_CHANNELS & {*found(diagnosis)}) == (missing > 0), row
            one_on_each = len(sizes) == int(row["channels_filled"])
            filled = int(row["channels_filled"]) - (missing > 0 and one_on_each)
            assert diagnosis["memory"]["channels_filled"] in (None, filled), row
    assert tried > 30


def test_other_servers_are_judged_alike_from_a_whole_list_and_a_cut_one(
    cubeprobe: Cubeprobe, tmp_path: Path
) -> None:
    has_rate = []
    keeps_rate = []
    for source in (REAL / "servers").iterdir():
        whole = diagnose(cubeprobe, source)
        memory = whole["memory"]
        sizes = [each["bytes"] for each in modules_in(whole)]
        assert (memory["channels_filled"] or 1) <= min(len(sizes), memory["channels"] or len(sizes))
        has_rate.append(memory["bus_rate"] is not None)
        if len(whole["platform"]["memory_slots"]) < 24 or not has_rate[-1]:
            continue
        root = copy_with_memory(source, tmp_path / source.name, sum(sizes))
        cut_as_udev_does(root)
        cut = diagnose(cubeprobe, root)
        assert cut["memory"]["bus_rate"] in (None, memory["bus_rate"]), source
        if not OF_CHANNELS & {*found(whole)}:
            assert not OF_CHANNELS & {*found(cut)}, source
            keeps_rate.append(cut["memory"]["bus_rate"] is not None)
    assert sum(has_rate) > 0.95 * len(has_rate) and sum(keeps_rate) > 0.9 * len(keeps_rate)


@pytest.mark.parametrize("folder", ["desktops", "notebooks"])
def test_a_lone_module_is_found_and_a_pair_is_not(cubeprobe: Cubeprobe, folder: str) -> None:
    lone = 0
    for root in (REAL / "udev" / folder).iterdir():
        diagnosis = diagnose(cubeprobe, root)
        modules = modules_in(diagnosis)
        assert diagnosis["family"], root
        if modules[0]["type"].startswith("DDR") and diagnosis["memory"]["channels"] == 2:
            assert ("empty-memory-channels" in found(diagnosis)) == (len(modules) == 1), root
            lone += len(modules) == 1
    assert lone >= 5


def test_kits_that_run_far_under_their_part_number_are_found(cubeprobe: Cubeprobe) -> None:
    slow = {
        root.name
        for root in [*(REAL / "udev/desktops").iterdir(), *(REAL / "udev/notebooks").iterdir()]
        if "memory-under-its-speed" in found(diagnose(cubeprobe, root))
    }
    # Model-labelled, from the desktops' part numbers.
    assert slow == {"01", "13", "16", "18", "19", "24", "32", "33"}


def test_the_usual_rates_are_the_scripts_and_hold_for_series_that_it_has_not_seen() -> None:
    script = runpy.run_path(str(ROOT / "scripts/usual_read.py"))
    machines = script["read_machines"](REAL / "rented-types.csv")
    table = (ROOT / "data/usual-read.csv").read_text()
    assert table == "\n".join(script["table_lines"](machines)) + "\n"
    places = []
    for series in {each.series for each in machines}:
        others = [each for each in machines if each.series != series and each.family]
        for machine in (each for each in machines if each.series == series):
            alike = [each for each in others if each.family == machine.family]
            if usual := script["usual_of"](alike, machine.cores):
                places.append((machine.rate / usual.low, machine.rate / usual.high))
    assert len(places) >= 0.9 * len(machines)
    assert sum(of_low >= 1 >= of_high for of_low, of_high in places) >= 0.8 * len(places)
    assert sum(of_low < 1 for of_low, _ in places) <= 0.08 * len(places)
    assert sum(of_low / 2 < 1 for of_low, _ in places) >= 0.8 * len(places)
