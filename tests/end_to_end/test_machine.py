"""The probes that describe the whole machine."""

import json
from pathlib import Path

import pytest
from harness import BUILD, CPUS, Cubeprobe, Json

SMALL = ("sweep", "--size", "8MiB", "--time-limit", "300ms")
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="there is one CPU")


def by_name(report: Json) -> dict[str, Json]:
    return {result["id"].removeprefix("cpu/"): result for result in report["results"]}


def test_a_full_sweep_gives_what_its_plan_says(cubeprobe: Cubeprobe) -> None:
    flags = (*SMALL, "--config", "full", "--memory-spec", "8xDDR5-4800")
    text = cubeprobe.run(*flags, "--details", "--output", "full.json")[0]
    report = json.loads((cubeprobe.home / "full.json").read_text())
    plan = cubeprobe.json(*flags, "--dry-run")["plan"]
    assert [step["id"] for step in plan] == [result["id"] for result in report["results"]]
    for step, result in zip(plan, report["results"]):
        assert "/curve/" in step["id"] or step["footprint_bytes"] == result["footprint_bytes"]
    assert all(result["verified"] or result["reason"] for result in report["results"])
    assert report["config"]["memory-spec"] == "8xDDR5-4800"
    assert "update-hot by working set" in text
    assert max(map(len, text.splitlines())) <= 80


def test_curves_are_at_the_cached_workers_and_are_cached(cubeprobe: Cubeprobe) -> None:
    flags = ("sweep", "--probe", "curve", "--access", "read", "--time-limit", "400ms")
    results = by_name(cubeprobe.json(*flags))
    entries = cubeprobe.json("cache", "show")["entries"]
    fastest = entries["cpu/bandwidth/read"]["fastest"]["workers"]
    assert results["curve/read-cold"]["configuration"]["workers"] == fastest
    for label in ("hot", "cold"):
        result = results[f"curve/read-{label}"]
        sizes = [point["x"] for point in result["series"]["points"]]
        assert result["series"]["label"] == label
        assert sizes == sorted(set(sizes))
        assert sizes[0] <= max(8192, 96 * result["configuration"]["workers"])
        assert sizes[-1] == pytest.approx(result["footprint_bytes"], rel=0.01)
        assert entries[result["id"]]["series"] == result["series"]
    for size in results["curve/read-hot"]["cache_sizes"] or []:
        assert not results[f"curve/read-l{size['level']}"]["exceeds_cache"]

    cubeprobe.trust_cache()
    again = cubeprobe.json(*flags)
    assert again["seconds"]["search"] == 0
    # The cold curve follows memory's fastest configuration, which a new measurement may revise.
    sources = {name: each["configuration"]["source"] for name, each in by_name(again).items()}
    assert {source for name, source in sources.items() if name != "curve/read-cold"} == {"cache"}


def test_latency_is_a_time_on_both_page_sizes(cubeprobe: Cubeprobe) -> None:
    results = by_name(cubeprobe.json(*SMALL, "--probe", "latency"))
    small = results["latency/small-pages"]
    assert (small["unit"], small["higher_is_better"]) == ("s", False)
    points = small["series"]["points"]
    assert (points[0]["x"], points[-1]["x"]) == (8192, 8 * 2**20)
    assert results["latency/sequential"]["status"] == "ok"
    huge = results["latency/huge-pages"]
    assert huge["series"] or "huge pages" in huge["reason"]


def test_a_chase_that_got_no_huge_pages_is_not_called_one_on_them(cubeprobe: Cubeprobe) -> None:
    cubeprobe.environment |= {"LD_PRELOAD": str(BUILD / "tests" / "libfaults.so"), "FAULT": "pages"}
    results = by_name(cubeprobe.json(*SMALL, "--probe", "latency"))
    assert results["latency/huge-pages"]["reason"] == "only 0% of its memory got huge pages"
    assert results["latency/small-pages"]["status"] == "ok"
    for loaded in cubeprobe.json(*SMALL, "--probe", "loaded-latency")["results"]:
        assert loaded["reason"] or any("huge pages" in warning for warning in loaded["warnings"])


def test_peaks_are_verified_or_skipped_with_a_reason(cubeprobe: Cubeprobe) -> None:
    results = by_name(cubeprobe.json(*SMALL, "--probe", "compute"))
    for name in ("f32", "f64", "f32-kind0", "f64-kind0"):
        assert (results[f"compute/{name}"]["unit"], results[f"compute/{name}"]["verified"]) == (
            "FLOP/s",
            True,
        )
    for name in ("f16", "bf16", "i8"):
        result = results[f"compute/{name}"]
        assert result["verified"] or "no native instruction" in result["reason"]


def imagine_two_nodes(cubeprobe: Cubeprobe) -> None:
    """The second doesn't exist, so its pages can only land on the first."""
    if CPUS[:2] != [0, 1] or Path("/sys/devices/system/node/node1").exists():
        pytest.skip("it needs CPUs 0 and 1, and one node")
    cubeprobe.environment |= {
        "HWLOC_SYNTHETIC": "pack:2 numa:1(memory=4294967296) l3:1(size=262144) core:1 pu:1",
        "HWLOC_THISSYSTEM": "1",
    }


def test_pairs_of_cpus_and_a_load_are_measured(cubeprobe: Cubeprobe) -> None:
    imagine_two_nodes(cubeprobe)
    results = by_name(cubeprobe.json(*SMALL, "--probe", "core-to-core,loaded-latency"))
    matrix = results["core-to-core/latency"]["matrix"]
    assert matrix["rows"]["ids"] == matrix["columns"]["ids"] == [0, 1]
    assert matrix["values"][0] == [None, matrix["values"][1][0]]
    series = results["loaded-latency/read"]["series"]
    assert (series["x"]["unit"], series["y"]["unit"], len(series["points"])) == ("B/s", "s", 10)


def test_a_node_that_did_not_get_its_pages_gets_no_figure(cubeprobe: Cubeprobe) -> None:
    imagine_two_nodes(cubeprobe)
    results = by_name(cubeprobe.json(*SMALL, "--probe", "numa"))
    assert results["numa/cluster1"]["configuration"]["cpus"] == [1]
    plan = cubeprobe.json(*SMALL, "--probe", "numa", "--dry-run")["plan"]
    assert plan[2]["shapes"] == [{"workers": 1, "cpus": [1]}]
    for name in ("bandwidth", "latency"):
        if any("unchecked" in warning for warning in results[f"numa/{name}"]["warnings"]):
            pytest.skip("this kernel won't say where pages are")
        values = results[f"numa/{name}"]["matrix"]["values"]
        assert [[cell is not None for cell in row] for row in values] == [[True, False]] * 2
        assert results[f"numa/node0-{name}"]["status"] == "ok"
        assert "landed on another" in results[f"numa/node1-{name}"]["reason"]


@needs_two_cpus
def test_unpinned_workers_give_no_matrix(cubeprobe: Cubeprobe) -> None:
    (result,) = cubeprobe.json(*SMALL, "--probe", "core-to-core", "--pin", "off")["results"]
    assert "not pinned" in result["reason"]


def test_a_rate_above_the_bus_is_suspect(cubeprobe: Cubeprobe) -> None:
    flags = ("sweep", "--access", "read", "--time-limit", "100ms", "--memory-spec")
    (sound,) = cubeprobe.json(*flags, "1024xHBM3-6400")["results"]
    assert sound["bus"]["share"] == pytest.approx(sound["value"] / (1024 * 6400e6 * 128))
    assert not sound["bus"]["suspect"]
    assert cubeprobe.json(*flags, "1kB/s")["results"][0]["bus"]["suspect"]
    assert "Suspect" in cubeprobe.run(*flags, "1kB/s")[0]
    assert cubeprobe.json(*flags, "1kB/s", "--size", "64k")["results"][0]["bus"] is None


def test_random_accesses_reach_every_view_and_the_gate(cubeprobe: Cubeprobe) -> None:
    formats = ("json", "html", "prom", "csv")
    outputs = [word for each in formats for word in ("--output", f"random.{each}")]
    terminal, _ = cubeprobe.run(*SMALL, "--probe", "random", "--details", *outputs)
    saved = {each: (cubeprobe.home / f"random.{each}").read_text() for each in formats}
    assert max(map(len, terminal.splitlines())) <= 80
    for text in (terminal, *saved.values()):
        assert "read-small-pages" in text and "update-small-pages" in text and "access/s" in text
    results = by_name(json.loads(saved["json"]))
    if results["random/chains"]["status"] == "ok":
        points = results["random/chains"]["series"]["points"]
        assert (points[0]["x"], points[-1]["x"]) == (1, 32)
        assert all("Dependent loads in flight" in text for text in (terminal, saved["html"]))
    else:
        assert "huge pages" in results["random/chains"]["reason"]

    report = json.loads(saved["json"])
    for result in report["results"]:
        if result["measurement"]:
            result["measurement"]["busy"] = False
    (cubeprobe.home / "before.json").write_text(json.dumps(report))
    by_name(report)["random/update-small-pages"]["value"] /= 2
    (cubeprobe.home / "after.json").write_text(json.dumps(report))
    compare = ("compare", "--baseline", "before.json", "--candidate", "after.json")
    assert "worse: random/update-small-pages." in cubeprobe.json(*compare, status=1)["summary"]
    floor = "cpu/random/read-small-pages=9 Taccess/s"
    assert "2 of" in cubeprobe.json(*compare, "--floor", floor, status=1)["summary"]


@needs_two_cpus
def test_each_mix_has_a_bandwidth_and_a_curve(cubeprobe: Cubeprobe) -> None:
    flags = (*SMALL, "--probe", "mix,loaded-latency", "--output", "mixes.html")
    results = by_name(cubeprobe.json(*flags))
    for mix in ("3r1w", "2r1w", "1r1w"):
        assert results[f"mix/{mix}"]["verified"] and results[f"mix/{mix}"]["unit"] == "B/s"
        assert "/nt" not in results[f"mix/{mix}"]["configuration"]["variant"]
    if results["loaded-latency/read"]["status"] == "skipped":
        pytest.skip("the CPUs are threads of one core")
    curves = [each["series"] for name, each in results.items() if name.startswith("loaded")]
    assert [len(each["points"]) for each in curves] == [10] * 4
    page = (cubeprobe.home / "mixes.html").read_text()
    assert page.count("<h3>Loaded latency</h3>") == 1
    assert all(each["label"] in page for each in curves)
