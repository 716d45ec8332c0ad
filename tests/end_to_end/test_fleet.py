"""`fleet run` through launchers that are scripts, and `fleet report` on made-up nodes."""

import json
import os
import shlex
import signal
import time
from pathlib import Path

import pytest

from harness import CPUS, SMALL_JOB, Cubeprobe, Json, statuses
from made_up import NASTY, save, save_baseline, save_fleet, varied


def launcher(cubeprobe: Cubeprobe, script: str) -> tuple[str, ...]:
    """In the script, `node NAME` does what ssh and clush would: a shell splits the words again."""
    start = 'task=$*\nnode() { SLURMD_NODENAME=$1 sh -c "$task" | sed "s/^/$1: /"; }\n'
    (cubeprobe.home / "launch.sh").write_text(start + script)
    return ("fleet", "run", "--output", "out", "--launcher-command", "sh launch.sh", *SMALL_JOB)


def reports_in(folder: Path) -> list[Json]:
    return [json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))]


def test_each_node_measures_one_workload_with_no_cache(cubeprobe: Cubeprobe) -> None:
    run = launcher(cubeprobe, "echo Welcome; node a; node b")
    roll = cubeprobe.json(*run, "--label", f"note={NASTY}")
    assert statuses(roll) == {"a": "reported", "b": "reported"}
    first, second = reports_in(cubeprobe.home / "out")
    assert (first["host"], second["labels"]) == ("a", {"note": NASTY})
    assert first["config"] == second["config"]
    results = {result["id"]: result for result in first["results"]}
    assert {"cpu/numa/bandwidth", "cpu/compute/f64"} < set(results)
    assert [shape["workers"] for shape in results["cpu/bandwidth/triad"]["shapes"]] == [len(CPUS)]
    assert not (cubeprobe.home / ".cache").exists()

    cubeprobe.run(*run)
    assert len(reports_in(cubeprobe.home / "out")) == 4
    assert "too small" in cubeprobe.run("fleet", "report", "out", status=3)[0]


def test_a_renamed_report_is_not_missing_and_a_failed_run_is_named(cubeprobe: Cubeprobe) -> None:
    cubeprobe.run(*launcher(cubeprobe, "exit 9"), status=5)
    assert "last fleet run" in cubeprobe.refusal("fleet", "report", "out")
    cubeprobe.run(*launcher(cubeprobe, "node a"))
    next(cubeprobe.home.glob("out/a-*.json")).rename(cubeprobe.home / "out/renamed.json")
    report = ("fleet", "report", "out", "--allow", "inconclusive", "--format", "hostlist")
    assert cubeprobe.run(*report)[0].strip() == ""
    (cubeprobe.home / "out/renamed.json").unlink()
    assert cubeprobe.run(*report, status=1)[0] == "a\n"


def test_nodes_that_fail_are_named_and_the_others_stand(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "hosts").write_text("good\nabsent\njunk\n")
    script = """node good
        echo 'junk: \033[2J Segmentation fault'
        node dead | head -1
        node cut | head -3"""
    run = launcher(cubeprobe, script)
    output, errors = cubeprobe.run(*run, "--expect", "hosts", "--json", status=1)
    assert statuses(json.loads(output)) == {
        "good": "reported", "junk": "garbled", "dead": "failed", "cut": "garbled",
        "absent": "silent",
    }
    assert "Segmentation fault" in errors and "\033" not in errors
    assert [report["host"] for report in reports_in(cubeprobe.home / "out")] == ["good"]
    fleet = cubeprobe.json("fleet", "report", "out", status=1)
    assert fleet["missing"] == ["absent", "cut", "dead", "junk"]


def test_a_node_ends_its_own_sweep_at_the_timeout(cubeprobe: Cubeprobe) -> None:
    endless = ("--budget", "1h", "--time-limit", "1h")
    run = (*launcher(cubeprobe, "node a"), *endless, "--timeout", "100ms")
    assert statuses(cubeprobe.json(*run, status=1)) == {"a": "timed-out"}


def test_a_launcher_that_hangs_is_stopped(cubeprobe: Cubeprobe) -> None:
    run = launcher(cubeprobe, "node a | head -1; exec sleep 1000")
    assert statuses(cubeprobe.json(*run, "--timeout", "1s", status=1)) == {"a": "timed-out"}


def test_a_report_is_kept_as_it_arrives(cubeprobe: Cubeprobe) -> None:
    process = cubeprobe.start(*launcher(cubeprobe, "node a; exec sleep 1000"))
    while process.poll() is None and not list(cubeprobe.home.glob("out/a-*.json")):
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert (process.returncode, len(reports_in(cubeprobe.home / "out"))) == (130, 1)
    assert "not finished" in cubeprobe.json("fleet", "report", "out", status=3)["problem"]


@pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")
def test_a_confined_node_is_inconclusive(cubeprobe: Cubeprobe) -> None:
    job = [word for word in SMALL_JOB if word != "--allow-partial"]
    run = ("fleet", "run", "--output", "out", "--launcher-command", f"taskset -c {CPUS[0]}", *job)
    assert f"only 1 of its {os.cpu_count()} CPUs" in cubeprobe.run(*run, status=3)[0]
    fleet = cubeprobe.json("fleet", "report", "out", status=3)
    assert "--allow-partial" in fleet["nodes"][0]["reasons"][0]
    cubeprobe.run(*run, "--allow-partial")
    assert reports_in(cubeprobe.home / "out")[0]["devices"][0]["topology"]["usable_cpus"] == 1


def test_a_nodes_error_and_a_launchers_reach_the_user(cubeprobe: Cubeprobe) -> None:
    roll = cubeprobe.json(*launcher(cubeprobe, "node a"), "--size", "900TiB", status=1)
    assert roll["nodes"][0]["reason"].startswith("--size 900 TiB can't fit")
    assert "status 9" in cubeprobe.json(*launcher(cubeprobe, "node a; exit 9"), status=5)["problem"]
    assert "no node started" in cubeprobe.refusal(*launcher(cubeprobe, "true"), status=5)
    run = ("fleet", "run", "--output", "out")
    assert "not found" in cubeprobe.refusal(*run, "--launcher-command", "no-such", status=5)
    assert "--launcher slurm" in cubeprobe.refusal(*run)
    assert "put -- before" in cubeprobe.refusal(*run, "--launcher", "slurm", "-N", "2")
    planned = shlex.split(cubeprobe.run(*run, "--launcher", "mpi", "--dry-run", "--", "a b")[0])
    assert {"mpirun", "none", "a b"} < set(planned)


def test_the_slow_missing_and_damaged_are_named_in_each_format(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    folder = cubeprobe.home / "fleet"
    save_fleet(folder, tiny_report, 30)
    report = ("fleet", "report", "fleet")
    assert cubeprobe.run(*report, "--format", "hostlist")[0] == ""
    for host, factor in (("n3", 0.8), ("n4", 0.5), (NASTY, 0.7), ("ALL", 0.6)):
        save(folder / f"{factor}.json", varied(tiny_report, factor, 99) | {"host": host})
    (folder / "cut.json").write_text('{"schema_version": 1, "res')
    (cubeprobe.home / "hosts").write_text("\ufeffn[0-30]\r\n")

    files = ("fleet/all.json", "all.html", "all.prom", "all.hosts")
    saving = (*report, "--expect", "hosts", *(f"--output={file}" for file in files))
    text, errors = cubeprobe.run(*saving, status=1)
    assert text.index("\nn4 ") < text.index("\nn3 ") < text.index("\nn30 ") < text.index("cut.json")
    assert "\033" not in text + errors
    fleet = cubeprobe.json(*saving, status=1)
    assert [each["file"] for each in fleet["damaged"]] == ["fleet/cut.json"]
    assert fleet["outliers"][0]["host"] == "n4"
    assert fleet["outliers"][0]["change"] == pytest.approx(-0.5, abs=0.02)
    assert (cubeprobe.home / "all.hosts").read_text() == "n4,n3,n30\n"
    assert '"ALL" is left out' in errors
    assert "<img" not in (cubeprobe.home / "all.html").read_text()
    metrics = (cubeprobe.home / "all.prom").read_text()
    assert 'cubeprobe_fleet_node_status{host="n30",status="missing"} 1\n' in metrics


def test_a_baseline_a_floor_and_an_age_judge_a_uniform_fleet(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    save_fleet(cubeprobe.home / "fleet", tiny_report, 8)
    baseline = save_baseline(cubeprobe.home / "baseline.json", tiny_report, 1.25)
    report = ("fleet", "report", "fleet")
    assert cubeprobe.json(*report)["verdict"] == "pass"
    slow = cubeprobe.json(*report, "--baseline", baseline, status=1)
    assert set(statuses(slow).values()) == {"slow"}
    cubeprobe.run(*report, "--baseline", baseline, "--threshold", "30%")
    floored = cubeprobe.json(*report, "--floor", "cpu/bandwidth/read=900TB/s", status=1)
    assert {each["against"] for each in floored["outliers"]} == {"floor"}
    assert len(cubeprobe.json(*report, "--max-age", "1d", status=1)["stale"]) == 8
    assert "matches no result" in cubeprobe.refusal(*report, "--floor", "read=1GB/s")
    assert "no csv format" in cubeprobe.refusal(*report, "--format", "csv")
    assert "no hostlist format" in cubeprobe.refusal("report", "fleet", "--format", "hostlist")
    assert "typo" in cubeprobe.refusal(*report, "typo")

    (cubeprobe.home / "fleet" / "empty.json").touch()
    assert cubeprobe.json(*report, status=3)["verdict"] == "inconclusive"
    assert "empty.json" in cubeprobe.refusal("fleet", "report", "fleet/empty.json")


def test_a_result_with_no_quiet_node_says_so(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    node = varied(tiny_report)
    node["results"][0]["measurement"]["busy"] = True
    save(cubeprobe.home / "node.json", node)
    text = cubeprobe.run("fleet", "report", "node.json", "--output", "node.html", status=3)[0]
    assert ["read", "in", "doubt"] in [line.split() for line in text.splitlines()]
    assert (cubeprobe.home / "node.html").read_text().count(">in doubt</td>") == 1


def test_a_label_keeps_partitions_apart(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    save_fleet(cubeprobe.home / "fleet", tiny_report, 12)
    for run in range(5):
        capped = varied(tiny_report, 0.5, run) | {"host": f"c{run}", "labels": {"power": "capped"}}
        save(cubeprobe.home / "fleet" / f"c{run}.json", capped)
    cubeprobe.run("fleet", "report", "fleet", status=1)
    groups = cubeprobe.json("fleet", "report", "fleet", "--group-by", "power")["groups"]
    assert [(each["nodes"], each["label"]) for each in groups] == [(12, None), (5, "power=capped")]
