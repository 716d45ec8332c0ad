"""CUDA's real host code and kernels, on the stand-ins of tests/stand_in. No GPU is involved."""

import json
import re
from pathlib import Path

import pytest

from harness import BUILD, Cubeprobe, Json, statuses
from made_up import save_baseline, save_fleet, varied

STAND_IN = BUILD / "tests" / "stand_in_cubeprobe"
pytestmark = pytest.mark.skipif(not STAND_IN.exists(), reason="it was built without nvcc")
SMALL = ("--size", "192KiB", "--time-limit", "20ms")
READ = ("--device", "cuda", "--access", "read", *SMALL)
FLEET_RUN = ("fleet", "run", "--launcher-command", "env", "--allow-partial", "--output", "out")


def node(home: Path, scenario: str = "") -> Cubeprobe:
    environment = {"STAND_IN": scenario, "LD_LIBRARY_PATH": str(BUILD / "tests" / "stand_in")}
    made = Cubeprobe(home, (str(STAND_IN),), environment)
    made.environment["CUBEPROBE_OPENCL_LOADER"] = "libabsent.so"
    return made


def by_id(report: Json) -> dict[str, Json]:
    return {result["id"]: result for result in report["results"]}


def findings(report: Json) -> dict[str, str]:
    return {each["id"]: each["evidence"] for each in report["findings"] if "gpu" in each["id"]}


def test_every_probe_runs_and_is_verified(tmp_path: Path) -> None:
    flags = ("--device", "cuda", "--probe", "all", "--access", "all", *SMALL)
    report = node(tmp_path).json("sweep", *flags, "--output", "a.json", "--output", "a.html")
    assert all(each["verified"] or each["status"] == "skipped" for each in report["results"])
    assert sum(each["status"] == "ok" for each in report["results"]) > 25
    assert by_id(report)["cuda:0/bandwidth/read"]["value"] == pytest.approx(192 * 1024 / 1e-3)
    (device,) = report["devices"]
    assert device["gpu"]["pci_address"] == "0000:1a:00.0"
    assert device["gpu"]["uuid"] == "GPU-00000000-0000-0000-0000-000000000000"
    assert device["gpu_status"]["link"] == {"generation": 5, "lanes": 16}
    assert findings(report) == {} and report["backends"] == []
    assert node(tmp_path).json("report", "a.json") == report


@pytest.mark.parametrize("routine", ["unit", "plane", "cube"])
@pytest.mark.parametrize("along", ["--shape 2x301 --axis 1", "--shape 301x2 --axis 0"])
def test_reductions_are_right_in_every_routine(tmp_path: Path, routine: str, along: str) -> None:
    flags = ("--op", "sum,argmax", "--dtype", "f32,f16,i8", "--routine", routine, *along.split())
    report = node(tmp_path).json("sweep", "--device", "cuda", *flags, "--time-limit", "20ms")
    assert [each["verified"] for each in report["results"]] == [True] * 6


@pytest.mark.parametrize(
    "flags", ["--access read", "--access copy", "--access update", "--op max", "--probe tiled",
              "--probe compute"],
)
def test_timed_passes_that_do_nothing_give_no_figure(tmp_path: Path, flags: str) -> None:
    report = node(tmp_path, "lazy=0").json("sweep", "--device", "cuda", *flags.split(), *SMALL,
                                           status=1)
    assert report["results"][0]["failure"] == "wrong-result"


def test_transfers_run_together_and_between_gpus(tmp_path: Path) -> None:
    flags = ("sweep", "--device", "cuda", "--probe", "transfer", *SMALL)
    results = by_id(node(tmp_path, "devices=3").json(*flags))
    for name in ("cuda:0/transfer/all-to-device", "cuda:0/transfer/all-to-host",
                 "cuda:2/transfer/both-ways"):
        assert results[name]["verified"]
    values = results["cuda:0/transfer/between-gpus"]["matrix"]["values"]
    assert [[cell is None for cell in row].index(True) for row in values] == [0, 1, 2]
    slowest = min(cell for row in values for cell in row if cell is not None)
    assert results["cuda:0/transfer/slowest-pair"]["value"] == pytest.approx(slowest, rel=0.01)
    results = by_id(node(tmp_path, "devices=3,shared=2").json(*flags))
    assert "cuda:2 was busy" in " ".join(results["cuda:0/transfer/all-to-host"]["warnings"])
    results = by_id(node(tmp_path, "devices=3,corrupting=1").json(*flags, status=1))
    assert "from cuda:1 to cuda:0" in results["cuda:0/transfer/between-gpus"]["reason"]


def test_each_fault_is_named_with_its_card(tmp_path: Path) -> None:
    flags = ("sweep", "--device", "cuda", "--access", "copy", "--size", "192KiB")
    report = node(tmp_path, "devices=4,slow=0,hot=1,narrow=2,ecc=3").json(*flags)
    cards = {name: text.removeprefix("Measured: ")[:22] for name, text in findings(report).items()}
    assert cards == {
        "slow-gpu": "cuda:0 at 0000:1a:00.0",
        "gpu-throttling": "cuda:1 at 0000:1b:00.0",
        "degraded-gpu-link": "cuda:2 at 0000:1c:00.0",
        "gpu-corrected-errors": "cuda:3 at 0000:1d:00.0",
        "gpu-uncorrected-errors": "cuda:3 at 0000:1d:00.0",
    }


def test_a_link_is_a_warning_only_where_it_is_unlike_its_twins(tmp_path: Path) -> None:
    for scenario, severity in (("lanes=8", "note"), ("lanes=8,narrow=1", "warning")):
        report = node(tmp_path, "devices=2," + scenario).json("sweep", *READ)
        (link,) = (each for each in report["findings"] if each["id"] == "degraded-gpu-link")
        assert link["severity"] == severity
        assert ("cuda:0" in link["evidence"]) == (severity == "note")


def test_doctor_shows_what_nvml_knows_without_measuring(tmp_path: Path) -> None:
    assert findings(node(tmp_path, "devices=2,lanes=1").json("doctor")) == {}
    gpus = node(tmp_path, "devices=4,worn=0,remapping=1,unmappable=2,hot=3")
    diagnosis = gpus.json("doctor", status=1)
    assert {name: text[:21] for name, text in findings(diagnosis).items()} == {
        "gpu-earlier-errors": "GPU 0 at 0000:1a:00.0",
        "gpu-remap-pending": "GPU 1 at 0000:1b:00.0",
        "gpu-remap-failed": "GPU 2 at 0000:1c:00.0",
        "gpu-throttling": "GPU 3 at 0000:1d:00.0",
    }
    assert [each["gpu_status"]["celsius"] for each in diagnosis["gpus"]] == [55, 55, 55, 92]
    assert "Stand-in at 0000:1d:00.0, 92" in gpus.run("doctor", status=1)[0]
    lost = node(tmp_path, "devices=2,gone=1").json("doctor", status=1)
    assert "GPU 1" in findings(lost)["gpu-lost"] and "GPUs' memory" in lost["not_checked"]
    assert "gpu-remap-failed" in findings(node(tmp_path, "unmappable=0").json("sweep", *READ))


@pytest.mark.parametrize("error", [36, 102, 221, 223, 805, 806, 807, 808])
def test_an_error_of_the_driver_mps_or_licence_accuses_no_gpu(tmp_path: Path, error: int) -> None:
    report = node(tmp_path, f"held=0,holding={error}").json("sweep", *READ, status=5)
    assert report["results"][0]["obstructed"] and findings(report) == {}


def test_a_gpu_that_crashes_is_a_fault_and_its_errors_are_counted(tmp_path: Path) -> None:
    report = node(tmp_path, "devices=2,crashing=1,ecc=1").json("sweep", *READ, status=5)
    assert "running on cuda:1" in findings(report)["gpu-failure"]
    assert "gpu-uncorrected-errors" in findings(report)


def test_uncorrected_errors_fail_a_node_that_is_as_fast_as_ever(tmp_path: Path) -> None:
    healthy = node(tmp_path, "devices=2").json("sweep", *READ)
    save_baseline(tmp_path / "b.json", healthy)
    faulty = node(tmp_path, "devices=2,ecc=1")
    assert "ECC could not correct" in faulty.run("check", "--baseline", "b.json", status=1)[0]
    assert "with a fault" in faulty.run("baseline", *READ, "--runs", "1", "--output", "c.json")[1]
    save_fleet(tmp_path / "fleet", healthy, 6)
    faulty.run("sweep", *READ, "--host", "faulty", "--output", "fleet/faulty.json")
    assert statuses(faulty.json("fleet", "report", "fleet", status=1))["faulty"] == "degraded"
    # A GPU that another job holds doesn't hide it.
    run = node(tmp_path, "devices=2,ecc=1,held=0").json(*FLEET_RUN, *READ, status=1)
    assert list(statuses(run).values()) == ["failed"]


def test_a_summary_gives_the_worst_of_like_gpus(tmp_path: Path) -> None:
    text = node(tmp_path, "devices=8,slow=5").run("sweep", *READ)[0]
    assert re.search(r"\ncuda:5 read +131 MB/s .* worst of 8 \(best 197 MB/s\)\n", text)


def test_a_check_tells_lost_hardware_from_a_held_gpu_and_a_bad_driver(tmp_path: Path) -> None:
    save_baseline(tmp_path / "b.json", node(tmp_path, "devices=4").json("sweep", *READ))
    check = ("check", "--baseline", "b.json")
    assert node(tmp_path, "devices=4").json(*check)["verdict"] == "pass"
    verdict = node(tmp_path, "devices=4,gone=1").json(*check, status=1)
    assert verdict["lost_hardware"] == ["the device cuda:1 (Stand-in at 0000:1b:00.0)"]
    node(tmp_path, "devices=4,gone=1").run("sweep", *READ, "--output", "less.json")
    verdict = node(tmp_path).json("compare", *check[1:], "--candidate", "less.json", status=1)
    assert [each["id"] for each in verdict["results"] if each["verdict"] != "pass"] == [
        "cuda:1/bandwidth/read"]
    assert node(tmp_path, "devices=4,crashing=2").json(*check, status=1)["verdict"] == "regression"
    for scenario, words in [("held=1", "busy or unavailable"), ("full=1", "out of memory"),
                            ("shared=1", "busy"), ("listing=803", "driver mismatch"),
                            ("driver=11040", "needs a driver for CUDA")]:
        verdict = node(tmp_path, "devices=4," + scenario).json(*check, status=3)
        assert words in json.dumps(verdict) and not verdict["lost_hardware"]


def test_a_node_whose_gpus_were_not_measured_is_not_accepted(tmp_path: Path) -> None:
    old = node(tmp_path, "driver=11040")
    flags = ("--device", "all", "--access", "read", *SMALL)
    report = old.json("sweep", *flags, status=5)
    assert "CUDA 11.4" in report["backends"][0]["reason"] and "gpu-driver" in findings(report)
    assert "no baseline" in old.refusal("baseline", *flags, "--output", "b.json", status=5)
    for at in range(6):
        (tmp_path / f"n{at}.json").write_text(json.dumps(varied(report) | {"host": f"n{at}"}))
    fleet = old.json("fleet", "report", *(f"n{at}.json" for at in range(6)), status=3)
    assert set(statuses(fleet).values()) == {"inconclusive"}
    assert list(statuses(old.json(*FLEET_RUN, *flags, status=3)).values()) == ["inconclusive"]


def test_a_fleet_tells_a_lost_card_from_a_bad_driver(tmp_path: Path) -> None:
    flags = ("sweep", "--device", "all", "--access", "read", *SMALL)
    whole = node(tmp_path, "devices=3").json(*flags)
    reports = {f"n{at}": whole for at in range(6)}
    reports["lost"] = node(tmp_path, "devices=3,gone=0").json(*flags)
    reports["old"] = node(tmp_path, "devices=3,driver=11040").json(*flags, status=5)
    for host, report in reports.items():
        (tmp_path / f"{host}.json").write_text(json.dumps(report | {"host": host}))
    fleet = node(tmp_path).json("fleet", "report", *(f"{host}.json" for host in reports), status=1)
    assert (statuses(fleet)["lost"], statuses(fleet)["old"]) == ("degraded", "inconclusive")
    (reasons,) = (" ".join(each["reasons"]) for each in fleet["nodes"] if each["host"] == "lost")
    assert "cuda:0 (Stand-in at 0000:1a:00.0)" in reasons and "cuda:2" not in reasons


def test_a_soak_loads_every_gpu(tmp_path: Path) -> None:
    flags = ("soak", "--device", "cuda", "--duration", "200ms", "--size", "4MiB")
    results = by_id(node(tmp_path, "devices=2").soak(*flags[1:]))
    for name in ("memory", "compute", "clock", "temperature"):
        assert results[f"cuda:1/soak/{name}"]["series"]["points"]
    assert "gpu-uncorrected-errors" in findings(node(tmp_path, "ecc=0").json(*flags, status=1))
    for scenario in ("lazy=0", "stuck=0"):
        report = node(tmp_path, scenario).json(*flags, status=1)
        assert report["results"][0]["failure"] == "wrong-result"
    # A GPU's arrays need none of the host's memory.
    node(tmp_path, "mebibytes=1048576").json(*flags[:-1], "900GiB", "--dry-run")
    full = node(tmp_path, "full=0").json(*flags[:-2], status=5)["results"][0]
    assert full["obstructed"] and "other work has" in full["reason"]


@pytest.mark.skipif(not Path("/sys/devices/system/node/node0").exists(), reason="it needs NUMA")
def test_page_cache_in_a_gpus_memory_is_no_other_work(tmp_path: Path) -> None:
    """The card's 2 MiB are all in use, and its NUMA node has more than that in page cache."""
    soak = ("soak", "--device", "cuda", "--duration", "200ms")
    for scenario, is_other_work in (("", True), (",numa=0", False)):
        report = node(tmp_path, "mebibytes=2,full=0" + scenario).json(*soak, status=5)
        assert ("other work has" in report["results"][0]["reason"]) == is_other_work


def test_a_ceiling_is_given_for_a_gpu(tmp_path: Path) -> None:
    gpu = node(tmp_path)
    gpu.run("sweep", "--device", "cuda", "--access", "write", "--time-limit", "20ms")
    flags = ("ceiling", "--device", "cuda:0", "--access", "write", "--bytes", "320MiB")
    found = gpu.json(*flags)
    assert found["memory"]["id"] == "cuda:0/bandwidth/write"
    assert found["seconds"] == pytest.approx(0.01)
