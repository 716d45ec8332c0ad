"""`soak`, alone and through `fleet run`."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import Cubeprobe, statuses, validate
from made_up import save, varied

BRIEF = ("--duration", "500ms", "--size", "16MiB")
LONG = ("soak", "--duration", "5min", "--size", "64MiB", "--output", "s.json")


def wait_for_the_pattern(process: "subprocess.Popen[str]") -> int:
    """The address of a word in the soak's buffer, once all of that is filled."""
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/smaps").read_text().splitlines()
        start = 0
        for key, *values in map(str.split, lines):
            if "-" in key:
                start = int(key.split("-")[0], 16)
            elif key == "Rss:" and int(values[0]) >= 64 * 1024:
                return start + 8 * 123457
        time.sleep(0.01)
    raise AssertionError(process.communicate())


def test_a_soak_is_a_report_with_series_over_time(cubeprobe: Cubeprobe) -> None:
    report = cubeprobe.soak(*BRIEF, "--output", "s.json", "--output", "s.prom")
    validate(report["config"], "config")
    results = {result["id"]: result for result in report["results"]}
    for name in ("memory", "compute", "clock"):
        assert results[f"cpu/soak/{name}"]["series"]["x"] == {"label": "time", "unit": "s"}
    assert "cpu/soak/temperature" in results
    assert report["devices"][0]["platform"]["counts_after"] is not None
    assert "cubeprobe_clock_hertz" in (cubeprobe.home / "s.prom").read_text()
    text = cubeprobe.run("report", "s.json", "--details")[0]
    assert "memory by time" in text and max(map(len, text.splitlines())) <= 80
    assert cubeprobe.cache_files() == []
    assert "can't be repeated" in cubeprobe.refusal("check", "--baseline", "s.json")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_soak_keeps_what_it_has(cubeprobe: Cubeprobe, stop: signal.Signals) -> None:
    process = cubeprobe.start(*LONG)
    wait_for_the_pattern(process)
    process.send_signal(stop)
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 128 + stop and "was stopped early" in output
    report = json.loads((cubeprobe.home / "s.json").read_text())
    validate(report, "report")
    assert report["results"][0]["status"] == "ok"

    stopped = varied(report)
    whole = stopped | {"seconds": stopped["seconds"] | {"measure": 300}}
    for node in range(5):
        save(cubeprobe.home / f"soaks/n{node}.json", whole | {"host": f"n{node}"})
    save(cubeprobe.home / "soaks/stopped.json", stopped | {"host": "stopped"})
    nodes = statuses(cubeprobe.json("fleet", "report", "soaks", status=3))
    assert nodes.pop("stopped") == "inconclusive" and set(nodes.values()) == {"ok"}


def test_a_killed_soak_leaves_no_earlier_pass(cubeprobe: Cubeprobe) -> None:
    save(cubeprobe.home / "s.json", varied(cubeprobe.soak(*BRIEF)))
    cubeprobe.run("compare", "--candidate", "s.json", "--floor", "cpu/soak/memory=1kB/s")
    process = cubeprobe.start(*LONG)
    wait_for_the_pattern(process)
    process.kill()
    process.communicate()
    floor = ("--floor", "cpu/soak/memory=1kB/s")
    for command in (("compare", "--candidate"), ("fleet", "report")):
        text = " ".join(cubeprobe.run(*command, "s.json", *floor, status=3)[0].split())
        assert "not finished" in text or "stopped early" in text
    assert 'status="failed"} 1' not in cubeprobe.run("report", "s.json", "--format=prometheus")[0]


def test_a_killed_soak_keeps_what_it_had_and_is_the_first_to_go(cubeprobe: Cubeprobe) -> None:
    process = cubeprobe.start(*LONG)
    while process.poll() is None and not (cubeprobe.home / "s.json").exists():
        time.sleep(0.05)
    assert Path(f"/proc/{process.pid}/oom_score_adj").read_text() == "1000\n"
    process.kill()
    process.communicate()
    report = json.loads((cubeprobe.home / "s.json").read_text())
    validate(report, "report")
    assert report["results"][0]["value"] > 0 and "cut-short" in report["results"][0]["doubts"]
    assert "soak-cut-short" in [each["id"] for each in report["findings"]]


def test_soaks_of_whatever_memory_was_free_are_comparable(cubeprobe: Cubeprobe) -> None:
    soak = cubeprobe.soak(*BRIEF)
    for name, footprint in (("a.json", 18_000_000_000), ("b.json", 17_000_004_096)):
        made = varied(soak)
        made["results"][0] |= {"footprint_bytes": footprint, "exceeds_cache": True}
        save(cubeprobe.home / name, made)
    cubeprobe.run("compare", "--baseline", "a.json", "--candidate", "b.json")


def test_a_wrong_word_fails_with_its_place(cubeprobe: Cubeprobe) -> None:
    process = cubeprobe.start(*LONG)
    address = wait_for_the_pattern(process)
    # A write that lands between a word's check and its rewrite is lost, so it is repeated.
    with open(f"/proc/{process.pid}/mem", "r+b", buffering=0) as memory:
        while process.poll() is None:
            memory.seek(address)
            try:
                memory.write(bytes(8))
            except OSError:  # The soak has freed its buffer.
                break
            time.sleep(0.05)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 1
    assert "read 0x0000000000000000 for" in errors and f"address {address:#x}" in errors
    report = json.loads((cubeprobe.home / "s.json").read_text())
    assert report["findings"][0]["id"] == "wrong-result"


def test_bad_requests_are_refused(cubeprobe: Cubeprobe) -> None:
    assert "--duration is missing" in cubeprobe.refusal("soak")
    assert 'no option "--probe"' in cubeprobe.refusal("soak", "--duration=1s", "--probe", "curve")
    assert "too small" in cubeprobe.refusal("soak", "--duration", "1s", "--size", "1KiB")
    assert "free" in cubeprobe.refusal("soak", "--duration", "1s", "--size", "999TiB", status=5)
    assert cubeprobe.json("soak", "--duration", "8h", "--dry-run")["footprint_bytes"] > 2**26


def test_a_fleet_is_soaked_and_a_declining_node_fails(cubeprobe: Cubeprobe) -> None:
    job = ("--duration", "300ms", "--size", "16MiB", "--allow-partial", "--output", "soaks")
    roll = cubeprobe.json("fleet", "run", "--launcher-command", "env", *job)
    report = varied(json.loads((cubeprobe.home / "soaks" / roll["nodes"][0]["file"]).read_text()))
    memory = report["results"][0]
    assert memory["id"] == "cpu/soak/memory"
    memory["series"]["points"] = [{"x": 30 * at, "y": 1e9 / (1 + at // 60)} for at in range(1, 120)]
    save(cubeprobe.home / "soaks/hot.json", report | {"host": "hot"})
    fleet = cubeprobe.json("fleet", "report", "soaks", status=1)
    assert statuses(fleet)["hot"] == "failed"
    assert fleet["nodes"][0]["findings"][0]["id"] == "sustained-decline"
