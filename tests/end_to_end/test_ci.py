"""What a CI job uses: floors, --learn and the team's own benchmark. No verdict rests on timing."""

import json
from pathlib import Path

import pytest

from harness import TINY, Cubeprobe, Json, met_a_doubt, validate
from made_up import save, save_baseline, save_fleet, varied

SMALL = TINY[1:]
# No drop can reach this threshold, so only the user's own figures can fail.
LENIENT = ("--threshold", "cpu/*=100%")


def verdict_of(cubeprobe: Cubeprobe, *flags: str) -> Json:
    process = cubeprobe.start("check", "--json", *flags)
    output, errors = process.communicate()
    assert output, errors
    verdict: Json = json.loads(output)
    validate(verdict, "verdict")
    statuses = {"pass": 0, "regression": 1, "inconclusive": 3, "not-comparable": 4}
    assert process.returncode == statuses[verdict["verdict"]]
    return verdict


def stored(file: Path) -> list[Json]:
    return list(json.loads(file.read_text())["reports"])


def test_floors_need_no_baseline(cubeprobe: Cubeprobe) -> None:
    verdict = verdict_of(cubeprobe, *SMALL, "--floor", "cpu/bandwidth/read=1kB/s")
    assert verdict["verdict"] == "pass" or met_a_doubt(verdict)
    assert verdict["results"][0]["value"] > 1000
    verdict = verdict_of(cubeprobe, *SMALL, "--floor", "cpu/bandwidth/read=900TB/s")
    assert verdict["verdict"] == "regression" or met_a_doubt(verdict)
    assert "matches no result" in cubeprobe.refusal("check", "--floor", "cpu/compute/f32=1FLOP/s")
    assert cubeprobe.cache_files() == []


def test_a_benchmark_without_its_divider_gets_a_hint(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", tiny_report)
    assert "put -- before" in cubeprobe.refusal("check", "--baseline", baseline, "/bin/true")
    assert "put -- before" not in cubeprobe.refusal("check", "--baseline", baseline, "gone.json")


def test_a_slow_machine_is_kept_out_of_its_baseline(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    larger = varied(tiny_report)
    larger["devices"][0]["topology"]["memory_bytes"] *= 2
    file = Path(save_baseline(cubeprobe.home / "b.json", larger))
    before = file.read_text()
    record = ("baseline", "--runs", "1", "--output", "b.json")
    assert "is unchanged" in cubeprobe.refusal(*record, status=1)
    assert file.read_text() == before


@pytest.mark.parametrize("status, flags", [
    (2, ("--baseline", "gone.json")),
    (2, ("--metric", "t=")),
    (2, ("--config", "gone.json")),
    (5, ("--output", "gone/page.html")),
    (5, ("--", "false")),
    (143, ("--", "sh", "-c", "kill $PPID")),
])
def test_a_check_that_cannot_run_leaves_no_stale_pass(
    cubeprobe: Cubeprobe, tiny_report: Json, status: int, flags: tuple[str, ...]
) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", tiny_report)
    outputs = [f"--output=v.{kind}" for kind in ("json", "prom", "xml", "md", "html", "csv")]
    cubeprobe.run("compare", "--baseline", baseline, "--candidate", baseline, *outputs)
    check = ("check", "--allow", "inconclusive", *outputs, "--baseline", baseline)
    cubeprobe.refusal(*check, *flags, status=status)
    metrics = (cubeprobe.home / "v.prom").read_text()
    assert 'verdict="pass"} 1' not in metrics and "bandwidth_bytes" not in metrics
    for kind in ("json", "xml", "md", "html"):
        assert "could not run" in (cubeprobe.home / f"v.{kind}").read_text()
    validate(json.loads((cubeprobe.home / "v.json").read_text()), "verdict")
    assert "could not run" in cubeprobe.run("report", "v.json")[0]


def test_a_slow_figure_under_a_quota_accuses_nothing(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    throttled: Json = varied(tiny_report, 0.5, run=20) | {"host": "pod"}
    for result in throttled["results"]:
        result["measurement"]["throttled"] = True
    save_fleet(cubeprobe.home / "fleet", tiny_report, 8)
    candidate = save(cubeprobe.home / "pod.json", throttled)
    compare = ("compare", "--baseline", "fleet", "--candidate", candidate)
    assert "quota" in cubeprobe.json(*compare, status=3)["summary"]
    drain = ("fleet", "report", "fleet", candidate, "--format", "hostlist")
    assert cubeprobe.run(*drain, status=3)[0] == ""


def test_a_busy_verdict_has_its_numbers_and_trackers_leave_them_out(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    busy = varied(tiny_report, 0.61, noise=0)
    busy["results"][0]["measurement"]["busy"] = True
    busy["results"][0]["measurement"]["load"] |= {"through": "cores", "other_cpus": 1.0}
    home = cubeprobe.home
    files = (save_baseline(home / "b.json", tiny_report), save(home / "c", busy))
    compare = ("compare", "--baseline", files[0], "--candidate", files[1], "--output", "v.json")
    judged = cubeprobe.json(*compare, status=3)["results"][0]
    assert "39% slower, while other processes used 1.0 CPU" in judged["reason"]
    assert judged["change"] == pytest.approx(-0.39, abs=0.01)
    for tracker in ("bencher", "github-benchmark"):
        output, errors = cubeprobe.run("report", "v.json", "--format", tracker)
        assert "bandwidth/read" not in output and "bandwidth/copy" in output and "busy" in errors


def test_a_check_learns_each_model_and_keeps_a_bounded_history(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    other = varied(tiny_report)
    other["devices"][0]["name"] = "Another"
    file = Path(save(cubeprobe.home / "cache/h.json", {"schema_version": 1, "reports": [other]}))
    learn = ("--learn", "--baseline", str(file), *SMALL, *LENIENT)
    first = verdict_of(cubeprobe, *learn)
    assert first["learned"] == (first["verdict"] == "pass")  # The host can make a run busy.
    assert len(stored(file)) == (4 if first["learned"] else 1)
    assert all(each["value"] > 0 for each in first["results"])

    full = [other] + [varied(tiny_report, 0.001, run) for run in range(40)]
    save(file, {"schema_version": 1, "reports": full})
    later = verdict_of(cubeprobe, *learn)
    assert later["matching_reports"] == 40 and not later["learned"]
    expected = full[:11] + full[12:] + later["reports"][:1] if later["verdict"] == "pass" else full
    assert [run["created_at"] for run in stored(file)] == [run["created_at"] for run in expected]
    assert "one plain file" in cubeprobe.refusal("check", "--learn", "--baseline", "cache")


def test_a_command_is_timed_in_each_run_and_a_metric_counts_once(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "jacobi.sh").write_text("echo $1 >>calls; echo noise")
    record = ("baseline", *SMALL, "--interval", "0s", "--runs", "3", "--output", "b.json", "--json")
    process = cubeprobe.start(*record, "--metric", "solve=2s", "--", "sh", "jacobi.sh", "S3CR3T")
    json.loads(process.communicate()[0])
    reports = stored(cubeprobe.home / "b.json")
    validate(reports[0], "report")
    own = [[each["id"] for each in run["results"][5:]] for run in reports]
    assert own[0] == ["app/command/jacobi.sh", "app/metric/solve"]
    assert own[1:] == [["app/command/jacobi.sh"]] * 2
    assert "S3CR3T" not in str(reports)

    verdict = verdict_of(cubeprobe, "--baseline", "b.json", *LENIENT, "--metric", "solve=6s")
    timings = sum(run["results"][5]["measurement"]["samples"] for run in reports)
    assert (cubeprobe.home / "calls").read_text().split() == ["S3CR3T"] * timings
    judged = verdict["results"][-1]
    assert judged["id"] == "app/metric/solve" and judged["value"] == pytest.approx(6)
    assert (verdict["cause"] and judged["change"] == pytest.approx(2)) or met_a_doubt(verdict)


def test_the_verdict_says_whether_it_was_the_code(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    def with_own(hardware: float, seconds: float) -> Json:
        report = varied(tiny_report, hardware)
        own = {"id": "app/command/jacobi", "status": "ok", "unit": "s", "value": seconds}
        return report | {"results": report["results"] + [own | {"measurement": {}}]}

    baseline = save_baseline(cubeprobe.home / "b.json", with_own(1, 3))
    for hardware, cause, words in ((1, "code", "is unchanged"), (0.7, "hardware", "run it again")):
        candidate = save(cubeprobe.home / "c.json", with_own(hardware, 4))
        compare = ("compare", "--baseline", baseline, "--candidate", candidate)
        verdict = json.loads(cubeprobe.run(*compare, "--json", "--output", "v.json", status=1)[0])
        assert verdict["cause"] == cause and words in verdict["summary"]
        assert cubeprobe.run("report", "v.json")[0].startswith("regression: jacobi is 3")


@pytest.mark.parametrize(
    "metric, cause",
    [("a=1.5", "no unit"), ("a", "not like"), ("a=0s", "0s"), ("a=1s --metric a=2s", "twice")],
)
def test_a_bad_metric(cubeprobe: Cubeprobe, metric: str, cause: str) -> None:
    assert cause in cubeprobe.refusal("check", "--metric", *metric.split())
