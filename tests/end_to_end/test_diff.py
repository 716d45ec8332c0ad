"""`diff`, and the summary and findings of a report."""

import csv
import json

import pytest

from harness import Cubeprobe, Json
from made_up import NASTY, save, save_baseline, varied, with_many_cpus, with_nasty_text


def test_other_models_and_workloads_are_set_side_by_side(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    first, other = varied(tiny_report, noise=0), varied(tiny_report, noise=0)
    for factor, result in zip((2, 0.5, 1.25, 1), other["results"]):
        result["value"] *= factor
    other["results"].pop()
    other["devices"][0] |= {"name": "Other CPU", "firmware": "2.1"}
    other["config"]["probe"] = ["bandwidth"]
    files = (save(cubeprobe.home / "a.json", first), save(cubeprobe.home / "b.json", other))
    compared = cubeprobe.json("diff", *files)
    ratios = {result["id"].split("/")[-1]: result["ratios"][1] for result in compared["results"]}
    assert list(ratios) == ["write", "triad", "copy", "read"]
    assert list(ratios.values()) == pytest.approx([0.5, 1, 1.25, 2])
    assert {"cpu model", "firmware", "--probe"} == {each["name"] for each in compared["settings"]}
    assert "Only in A: sum." in compared["notes"]
    rows = list(csv.DictReader(cubeprobe.run("diff", *files, "--format", "csv")[0].splitlines()))
    assert len(rows) == 8 and rows[1]["ratio"] == "0.5"
    refusal = cubeprobe.run("compare", "--baseline", files[0], "--candidate", files[1], status=4)[0]
    assert "cubeprobe diff" in " ".join(refusal.split())


def test_a_baseline_is_one_column_and_a_changed_result_is_left_out(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    newer = varied(tiny_report)
    newer["results"][0]["version"] = 9
    files = [
        save_baseline(cubeprobe.home / "base.json", tiny_report),
        save_baseline(cubeprobe.home / "half.json", tiny_report, 0.5),
        save(cubeprobe.home / "newer.json", newer),
    ]
    results = {result["id"]: result for result in cubeprobe.json("diff", *files)["results"]}
    assert results["cpu/bandwidth/read"]["ratios"] == [1, pytest.approx(0.5), None]
    assert "needs from 2" in cubeprobe.refusal("diff", files[0])
    assert "being read" in cubeprobe.refusal("diff", *files, "--output", files[0])


def test_many_files_fit_the_terminal_and_their_curves_are_overlaid(
    cubeprobe: Cubeprobe, full_report: Json
) -> None:
    reports = [full_report, with_many_cpus(full_report), with_nasty_text(full_report)] * 2
    for at, report in enumerate(reports):
        save(cubeprobe.home / f"{at}.json", report)
    text = cubeprobe.run("diff", *[f"{at}.json" for at in range(6)], "--output", "d.html")[0]
    assert max(map(len, text.splitlines())) <= 80 and "F/A" in text and "\x1b" not in text
    page = (cubeprobe.home / "d.html").read_text()
    assert "<h3>curve/read-hot</h3>" in page and NASTY not in page and "<img" not in page


def test_a_full_sweep_fits_sixty_lines_and_details_has_the_rest(
    cubeprobe: Cubeprobe, full_report: Json
) -> None:
    report = varied(full_report)
    report["devices"][0]["pages"]["huge_share"] = 0
    for at, result in enumerate(report["results"]):
        result["warnings"].append(f"Warning number {at}.")
    file = save(cubeprobe.home / "r.json", report)
    summary = cubeprobe.run("report", file)[0]
    assert len(summary.splitlines()) <= 60
    for part in ("memory latency", "f32 peak", "GHz", "no transparent huge pages", "more remarks"):
        assert part in " ".join(summary.split())
    details = cubeprobe.run("report", file, "--details")[0]
    assert "by working set" in details and "no transparent huge pages" in details
    for form in ("html", "markdown"):
        assert "no transparent huge pages" in cubeprobe.run("report", file, "--format", form)[0]
    assert 'finding="no-huge-pages"' in cubeprobe.run("report", file, "--format", "prometheus")[0]
    converted = json.loads(cubeprobe.run("report", file, "--format", "json")[0])
    assert "no-huge-pages" in [finding["id"] for finding in converted["findings"]]
