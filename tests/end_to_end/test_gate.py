"""Baselines are scaled a thousandfold, so that no verdict here rests on the machine's speed."""

import itertools
import json
import signal

import pytest

from harness import BUILD, CPUS, TINY, Cubeprobe, Json, met_a_doubt, validate
from made_up import save, save_baseline, varied

RECORD = ("baseline", *TINY[1:], "--interval", "0s", "--output", "b.json")


def configurations(report: Json) -> dict[str, tuple[int, str]]:
    return {
        each["id"]: (each["configuration"]["workers"], each["configuration"]["variant"])
        for each in report["results"] + report["yardsticks"]
        if each["status"] == "ok"
    }


def check(cubeprobe: Cubeprobe, *flags: str, expected: str) -> Json:
    process = cubeprobe.start("check", "--baseline", "b.json", "--json", *flags)
    output, errors = process.communicate()
    assert output, errors
    verdict: Json = json.loads(output)
    validate(verdict, "verdict")
    statuses = {"pass": 0, "regression": 1, "inconclusive": 3}
    assert process.returncode == statuses[verdict["verdict"]]
    # Tiny runs that are repeated may also disagree.
    doubt = met_a_doubt(verdict) or (expected == "pass" and verdict["candidate_reports"] > 1)
    assert verdict["verdict"] in (expected, "inconclusive" if doubt else ""), verdict["results"]
    return verdict


def has_a_doubt(report: Json) -> bool:
    return any(each["doubts"] for each in report["results"])


def record(cubeprobe: Cubeprobe, *arguments: str) -> list[Json]:
    """The reports that b.json then holds. The host can always make a run busy."""
    process = cubeprobe.start(*arguments, "--json")
    summary = json.loads(process.communicate()[0])
    assert process.returncode == (0 if summary["results"] else 3)
    assert len(summary["results"]) + len(summary["busy"]) == 5
    assert all(0.05 <= each["detectable"] + 1e-9 <= 1.01 for each in summary["results"])
    return list(json.loads((cubeprobe.home / "b.json").read_text())["reports"])


def test_a_baseline_repeats_its_first_quiet_run(cubeprobe: Cubeprobe) -> None:
    reports = record(cubeprobe, *RECORD, "--runs", "3", "--label", "rack=b4")
    assert [report["labels"] for report in reports] == [{"rack": "b4"}] * 3
    repeated = list(itertools.dropwhile(has_a_doubt, reports))
    assert all(configurations(each) == configurations(repeated[0]) for each in repeated)
    assert all(each["seconds"]["search"] == 0 for each in repeated[1:])
    assert len({each["devices"][0]["assumed_cache_bytes"] for each in reports}) == 1
    assert len(record(cubeprobe, *RECORD, "--runs", "1", "--replace")) == 1
    assert "replace a baseline" in cubeprobe.refusal(*TINY, "--output", "b.json")


@pytest.mark.parametrize("busy", [False, True])
def test_a_baseline_is_extended_as_it_was_found_unless_that_has_a_doubt(
    cubeprobe: Cubeprobe, tiny_report: Json, busy: bool
) -> None:
    first: Json = varied(tiny_report, 0.001) | {"later": 1}
    for each in first["results"]:
        each["measurement"]["busy"] = busy
    save(cubeprobe.home / "b.json", {"schema_version": 1, "reports": [first]})
    kept, added = record(cubeprobe, "baseline", "--output", "b.json", "--runs", "1")
    validate(added, "report")
    assert kept == first and added["config"] == first["config"]
    assert (added["seconds"]["search"] > 0) == busy
    assert busy or configurations(added) == configurations(first)


def test_a_result_of_another_version_is_judged_once_the_baseline_is_extended(
    cubeprobe: Cubeprobe,
) -> None:
    report = cubeprobe.json(*TINY, "--probe", "bandwidth,launch", "--access", "read")
    changed = [each["id"] for each in report["results"] if each["version"] > 1]
    assert changed
    for each in report["results"]:
        del each["version"]
        each["value"] *= 0.001 if each["higher_is_better"] else 1000
    save_baseline(cubeprobe.home / "b.json", report)
    verdict = check(cubeprobe, "--repeats", "0", "--output", "v.json", expected="pass")
    assert verdict["record_again"] == changed
    assert "cpu/bandwidth/read" in [each["id"] for each in verdict["results"]]
    assert changed[0].removeprefix("cpu/") in cubeprobe.run("report", "v.json")[0]

    process = cubeprobe.start("baseline", "--output", "b.json", "--runs", "1")
    assert process.communicate() and process.returncode == 0
    compare = ("compare", "--baseline", "b.json", "--candidate", "v.json", "--json")
    verdict = json.loads(cubeprobe.start(*compare).communicate()[0])
    assert verdict["record_again"] == []
    assert set(changed) <= {each["id"] for each in verdict["results"]}


def test_baselines_that_extend_one_file_at_once_lose_no_run(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    slow = varied(tiny_report, 0.001)
    save(cubeprobe.home / "b.json", {"schema_version": 1, "reports": [slow] * 300})
    for process in [cubeprobe.start(*RECORD, "--runs", "1") for _ in range(4)]:
        assert process.communicate() and process.returncode in (0, 3)
    assert len(json.loads((cubeprobe.home / "b.json").read_text())["reports"]) == 304


def test_a_baseline_replaces_no_other_file_and_keeps_no_wrong_result(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "b.json").write_text("[1]")
    assert "--replace" in cubeprobe.refusal(*RECORD)
    assert "--output" in cubeprobe.refusal("baseline")
    cubeprobe.environment |= {"LD_PRELOAD": str(BUILD / "tests" / "libfaults.so"), "FAULT": "copy"}
    flags = ("--replace", "--access", "copy", "--budget", "2s")
    assert "no baseline" in cubeprobe.refusal(*RECORD, *flags, status=1)
    assert (cubeprobe.home / "b.json").read_text() == "[1]"


def test_a_stopped_baseline_takes_its_run_with_it(cubeprobe: Cubeprobe) -> None:
    process = cubeprobe.start(*RECORD, "--budget", "1h", "--time-limit", "1h", "--verbose")
    assert process.stderr and "workers on" in process.stderr.readline()
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=60)  # The run holds the pipe open for as long as it lives.
    assert process.returncode == 128 + signal.SIGTERM
    assert list(cubeprobe.home.iterdir()) == []


def test_a_check_repeats_the_baseline_and_not_the_cache(cubeprobe: Cubeprobe) -> None:
    report = cubeprobe.json("sweep", "--probe", "reduce", "--budget", "200ms", "--host", "twin")
    cubeprobe.trust_cache()
    cache = [file.read_text() for file in cubeprobe.cache_files()]
    read = report["yardsticks"][0]["configuration"]
    read |= {"workers": 1, "variant": read["variant"].split("/")[0] + "/8s/pf-nta"}
    save_baseline(cubeprobe.home / "b.json", report, 0.001)
    verdict = check(cubeprobe, "--output", "v.json", expected="pass")
    for run in verdict["reports"]:
        assert configurations(run) == configurations(report)
        assert run["seconds"]["search"] == 0
    assert json.loads((cubeprobe.home / "v.json").read_text()) == verdict
    assert cache == [file.read_text() for file in cubeprobe.cache_files()]


def test_a_check_measures_again_before_it_fails(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    save_baseline(cubeprobe.home / "b.json", tiny_report, 1000)
    assert check(cubeprobe, expected="regression")["candidate_reports"] == 3
    assert check(cubeprobe, "--budget", "1ms", expected="regression")["candidate_reports"] <= 2


def test_every_probe_is_repeated(cubeprobe: Cubeprobe, full_report: Json) -> None:
    file = save(cubeprobe.home / "full.json", full_report)
    again = cubeprobe.json("sweep", "--repeat", file)
    assert again["config"] == full_report["config"]
    assert configurations(again) == configurations(full_report)
    assert again["seconds"]["search"] == 0
    assert "--size" in cubeprobe.refusal("sweep", "--repeat", file, "--size", "1MiB")


@pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")
def test_a_smaller_mask_is_no_lost_hardware(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    save_baseline(cubeprobe.home / "b.json", tiny_report, 0.001)
    confined = Cubeprobe(cubeprobe.home, ("taskset", "-c", str(CPUS[-1]), *cubeprobe.command))
    verdict = check(confined, "--output", "v.json", expected="inconclusive")
    assert verdict["lost_hardware"] == []
    assert f"1 usable CPU, the baseline had {len(CPUS)}" in verdict["summary"]
    assert cubeprobe.run("fleet", "report", "v.json", "--format", "hostlist", status=3)[0] == ""
    save_baseline(cubeprobe.home / "b.json", cubeprobe.json(*TINY, "--cpus", str(CPUS[0])), 0.001)
    for each, cpu in ((cubeprobe, CPUS[0]), (confined, CPUS[-1])):
        run = check(each, expected="pass")["reports"][0]
        assert run["results"][0]["configuration"]["cpus"] == [cpu]


def test_compare_judges_folders_by_a_config(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    for run in range(8):
        save(cubeprobe.home / "old" / f"{run}.json", varied(tiny_report, run=run))
    (cubeprobe.home / "old" / "._0.json").write_bytes(b"\0\5")
    slower = varied(tiny_report, run=9)
    slower["results"][0]["value"] *= 0.8
    save(cubeprobe.home / "new.json", slower)
    compare = ("compare", "--baseline", "old", "old/1.json", "--candidate", "new.json")
    cubeprobe.run(*compare, "--output", "old/failed.json", status=1)
    verdict = cubeprobe.json(*compare, status=1)
    assert verdict["baseline_reports"] == 8
    assert [each["verdict"] for each in verdict["results"]] == ["regression"] + ["pass"] * 4
    assert verdict["results"][0]["change"] == pytest.approx(-0.2, abs=0.02)
    text = cubeprobe.run(*compare, status=1)[0]
    assert text.startswith("regression: 1 of 5 results got worse: read.")
    assert max(map(len, text.splitlines())) <= 80

    rules: Json = {"threshold": {"cpu/bandwidth/r*": "30%"}}
    cubeprobe.run(*compare, "--config", save(cubeprobe.home / "ci.json", rules))
    rules["floor"] = {"cpu/reduce/sum": "900 TB/s"}
    config = save(cubeprobe.home / "ci.json", rules)
    assert "below the floor" in cubeprobe.run(*compare, "--config", config, status=1)[0]


def test_doubts_have_their_own_statuses(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    one = save(cubeprobe.home / "one.json", varied(tiny_report))
    compare = ("compare", "--baseline", one, "--candidate", one, "--must-detect", "10%")
    assert "noise between runs is unknown" in cubeprobe.run(*compare, status=3)[0]
    assert cubeprobe.json(*compare, "--allow", "inconclusive")["verdict"] == "inconclusive"
    other = varied(tiny_report)
    other["devices"][0]["name"] = "Another"
    foreign = ("check", "--baseline", save(cubeprobe.home / "other.json", other))
    assert "Another" in cubeprobe.json(*foreign, "--allow", "inconclusive", status=4)["summary"]
    assert cubeprobe.run(*foreign, "--allow", "not-comparable")[0].startswith("not-comparable")
    assert "being read" in cubeprobe.refusal(*foreign, "--output", "other.json")


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--threshold 5", "like 5%"),
        ("--must-detect 100%", "between"),
        ("--allow regression", "inconclusive"),
        ("--floor read=1GB/s", "cpu/bandwidth/read"),
        ("--floor cpu/*=40", "no unit"),
        ("--repeats 10", "0 to 9"),
        ("--baseline empty", "no .json"),
        ("--format csv --output a.html", "contradict"),
    ],
)
def test_a_bad_rule(cubeprobe: Cubeprobe, tiny_report: Json, flags: str, cause: str) -> None:
    file = save(cubeprobe.home / "b.json", tiny_report)
    (cubeprobe.home / "empty").mkdir()
    assert cause in cubeprobe.refusal("check", "--baseline", file, *flags.split())
