"""The cache, across runs of the program."""

import json
import signal

import pytest

from harness import BASE_ISA, CPUS, SHORT, Cubeprobe, validate


def source(cubeprobe: Cubeprobe, *arguments: str) -> str:
    return str(cubeprobe.json(*SHORT, *arguments)["results"][0]["configuration"]["source"])


def test_a_second_sweep_skips_the_search_and_measures_again(cubeprobe: Cubeprobe) -> None:
    first = cubeprobe.json(*SHORT)
    cubeprobe.trust_cache()
    second = cubeprobe.json(*SHORT)
    before, after = first["results"][0], second["results"][0]
    chosen = after["configuration"]
    assert (chosen["source"], chosen["provisional"]) == ("cache", False)
    # Any of the cached configurations may now measure fastest.
    cached = [*before["shapes"], before["plain_loop"]]
    assert (chosen["workers"], chosen["variant"]) in {
        (each["workers"], each["variant"]) for each in cached
    }
    assert after["value"] != before["value"]
    assert second["seconds"]["search"] == 0
    assert source(cubeprobe, "--refresh") == "search"
    assert source(cubeprobe, "--no-cache") == "search"


@pytest.mark.parametrize(
    "flags", ["--workers 1", "--size 8MiB", f"--isa {BASE_ISA}", "--pin off", "--no-cache"]
)
def test_a_forced_sweep_caches_nothing(cubeprobe: Cubeprobe, flags: str) -> None:
    assert cubeprobe.json(*SHORT, *flags.split())["results"][0]["status"] == "ok"
    assert list(cubeprobe.home.iterdir()) == []


def test_the_cache_is_shown_located_and_cleared(cubeprobe: Cubeprobe) -> None:
    assert "cubeprobe sweep" in cubeprobe.run("cache", "show")[0]
    report = cubeprobe.json(*SHORT)
    shown = cubeprobe.run("cache", "show")[0]
    assert report["results"][0]["configuration"]["variant"] in shown
    assert f"bandwidth, measured {report['created_at'][:10]}:" in shown
    assert cubeprobe.run("cache", "path")[0] == f"{cubeprobe.cache_files()[0].parent}\n"
    assert cubeprobe.json("cache", "clear") == {"removed": 1}
    assert cubeprobe.cache_files() == []
    cubeprobe.environment["CUBEPROBE_CACHE_DIR"] = "elsewhere"
    assert cubeprobe.json("cache", "path") == {"path": "elsewhere"}
    assert cubeprobe.json("cache", "path", "--cache", "here") == {"path": "here"}


def test_only_results_of_memory_are_said_to_need_larger_arrays(cubeprobe: Cubeprobe) -> None:
    cubeprobe.run("sweep", "--access", "read")
    cubeprobe.trust_cache()
    (file,) = cubeprobe.cache_files()
    cache = json.loads(file.read_text())
    read = cache["entries"]["cpu/bandwidth/read"] | {"exceeds_cache": False}
    cache["entries"] = {"cpu/bandwidth/read": read, "cpu/curve/read-l1": read}
    file.write_text(json.dumps(cache))
    assert "read) The arrays were too small" in cubeprobe.run("cache", "show")[0]


def test_entries_are_shown_by_probe_and_then_by_day(cubeprobe: Cubeprobe) -> None:
    cubeprobe.run(*SHORT)
    file = cubeprobe.cache_files()[0]
    cache = json.loads(file.read_text())
    entry = next(iter(cache["entries"].values()))
    days = {"compute/f32": 1, "reduce/sum": 2, "bandwidth/read": 3, "bandwidth/copy": 4}
    cache["entries"] = {
        f"cpu/{name}": entry | {"measured_at": f"2026-01-0{day}T00:00:00Z"}
        for name, day in days.items()
    }
    file.write_text(json.dumps(cache))
    lines = cubeprobe.run("cache", "show")[0].splitlines()
    assert [line for line in lines if ", measured " in line] == [
        "bandwidth, measured 2026-01-03:",
        "bandwidth, measured 2026-01-04:",
        "reduce, measured 2026-01-02:",
        "compute, measured 2026-01-01:",
    ]


def test_a_job_on_other_cpus_that_are_alike_reuses_the_entry(cubeprobe: Cubeprobe) -> None:
    order = cubeprobe.json("topology", "--core-kind", "fast")["placement_order"]
    if len(order) < 2:
        pytest.skip("needs two CPUs")
    cubeprobe.json(*SHORT, "--cpus", str(order[0]))
    cubeprobe.trust_cache()
    chosen = cubeprobe.json(*SHORT, "--cpus", str(order[1]))["results"][0]["configuration"]
    assert (chosen["source"], chosen["cpus"]) == ("cache", [order[1]])
    assert source(cubeprobe) == "search"


def test_sweeps_at_once_lose_no_entry(cubeprobe: Cubeprobe) -> None:
    choices = [("--access", name) for name in ("read", "write", "copy")] + [("--probe", "reduce")]
    sweeps = [cubeprobe.start("sweep", "--budget", "100ms", *choice) for choice in choices]
    for sweep in sweeps:
        errors = sweep.communicate()[1]
        assert sweep.returncode == 0, errors
    (file,) = cubeprobe.cache_files()
    cache = json.loads(file.read_text())
    validate(cache, "cache")
    assert len(cache["entries"]) == 4


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_sweep_writes_nothing(cubeprobe: Cubeprobe, stop: signal.Signals) -> None:
    cubeprobe.json(*SHORT)
    (file,) = cubeprobe.cache_files()
    before = file.read_bytes()
    sweep = cubeprobe.start("sweep", "-v", "--refresh", "--budget", "1h", "--output", "a.json")
    assert sweep.stderr
    assert any("filled" in line for line in sweep.stderr)
    sweep.send_signal(stop)
    assert sweep.communicate()[0] == ""
    assert sweep.returncode == 128 + stop
    assert file.read_bytes() == before
    assert [path.name for path in cubeprobe.home.iterdir()] == [".cache"]


def test_a_damaged_or_unwritable_cache_costs_only_a_warning(cubeprobe: Cubeprobe) -> None:
    cubeprobe.json(*SHORT, "--cpus", str(CPUS[0]))
    (file,) = cubeprobe.cache_files()
    file.write_text(file.read_text()[:100])
    assert "set aside" in cubeprobe.run(*SHORT, "--cpus", str(CPUS[0]))[1]
    validate(json.loads(file.read_text()), "cache")
    output, errors = cubeprobe.run(*SHORT, "--cache", str(file / "below"))
    assert "nothing was cached" in errors
    assert "B/s" in output and "Cached in" not in output
