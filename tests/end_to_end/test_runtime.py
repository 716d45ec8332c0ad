"""The probes that show off the runtime: reductions, the further accesses, tiles and launches."""

import json

import pytest

from harness import CPUS, TINY, Cubeprobe, validate

BRIEF = ("sweep", "--time-limit", "200ms")
SMALL = (*BRIEF, "--shape", "301x257")


def test_a_reduction_is_named_cached_and_set_against_the_read_ceiling(cubeprobe: Cubeprobe) -> None:
    flags = (*SMALL, "--probe", "reduce", "--op", "ARGMAX", "--dtype", "bf16", "--axis", "-2")
    text = cubeprobe.run(*flags, "--output", "first.json")[0]
    first = json.loads((cubeprobe.home / "first.json").read_text())
    (result,) = first["results"]
    assert (result["id"], result["unit"]) == ("cpu/reduce/argmax-bf16-301x257-axis0", "B/s")
    assert result["footprint_bytes"] == 301 * 257 * 2 + 257 * 8
    ceiling = result["read_ceiling"]
    assert ceiling["share"] == pytest.approx(result["value"] / ceiling["value"])
    assert f" {ceiling['share']:.0%} " in text
    assert max(map(len, text.splitlines()[:-3])) <= 80

    cubeprobe.trust_cache()
    (cubeprobe.home / "again.json").write_text(json.dumps(first["config"]))
    second = cubeprobe.json("sweep", "--config", "again.json")
    assert second["seconds"]["search"] == 0
    # Any of the cached shapes may now measure fastest.
    cached = {shape["variant"] for shape in result["shapes"]}
    assert second["results"][0]["configuration"]["variant"] in cached


def test_every_op_and_type_runs_on_a_flat_tensor(cubeprobe: Cubeprobe) -> None:
    results = cubeprobe.json(*TINY, "--op", "all", "--dtype", "all")["results"]
    names = {result["id"].removeprefix("cpu/reduce/") for result in results if result["verified"]}
    assert len(names) == 48
    assert names >= {"sum", "max-abs", "mean-i8"}


@pytest.mark.parametrize("scheduler", ["naive", "aside", "dispatcher"])
def test_a_forced_cube_needs_a_worker_for_each_unit(cubeprobe: Cubeprobe, scheduler: str) -> None:
    config = {"blueprint": {"routine": "cube", "cube-size": 3, "accumulators": 3, "planes": False}}
    validate(config, "config")
    (cubeprobe.home / "c.json").write_text(json.dumps(config))
    flags = (*SMALL, "--config", "c.json", "--max-workers", "1", "--scheduler", scheduler)
    if scheduler != "dispatcher":
        assert "--scheduler dispatcher" in cubeprobe.run(*flags, status=5)[1]
        return
    report = cubeprobe.json(*flags)
    chosen = report["results"][0]["configuration"]
    assert (chosen["source"], chosen["workers"], chosen["variant"][:5]) == ("forced", 1, "cube/")
    validate(report["config"], "config")
    assert cubeprobe.cache_files() == []


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--shape 4x4 --axis 2", 2, "axes 0 to 1"),
        ("--axis 1", 2, "only axis 0"),
        ("--axis one", 2, "not an axis"),
        ("--shape 4x0", 2, "empty"),
        ("--shape 4Gx4G", 2, "overflows"),
        ("--shape 1Gx1M", 5, "can't fit"),
        ("--shape 4x4 --size 1MiB", 2, "give only one"),
        ("--op argmx", 2, "argmax"),
        ("--dtype complex", 2, "bf16"),
        ("--routine plane", 5, "no planes"),
        ("--blueprint cube-size=2", 2, "needs a routine"),
        ("--routine cube --blueprint cube-size=4,accumulators=2", 2, "needs 4 accumulators"),
        ("--routine cube --blueprint cube-count=9,idle=none", 2, "idle mode"),
        ("--routine cube --blueprint cubesize=2", 2, "cube-size"),
        ("--routine unit --blueprint routine=cube", 2, "different routines"),
        ("--probe tiled --size 4k", 2, "too small"),
        ("--scheduler fifo", 2, "dispatcher"),
    ],
)
def test_a_bad_request_names_its_cause(
    cubeprobe: Cubeprobe, flags: str, status: int, cause: str
) -> None:
    assert cause in cubeprobe.refusal("sweep", *flags.split(), status=status)


@pytest.mark.parametrize("scheduler", ["naive", "aside", "dispatcher"])
def test_every_access_and_tile_is_verified(cubeprobe: Cubeprobe, scheduler: str) -> None:
    report = cubeprobe.json(*TINY, "--access", "all", "--probe", "tiled", "--scheduler", scheduler)
    names = [result["id"].split("/")[-1] for result in report["results"] if result["verified"]]
    assert names == "read write copy scale add triad dot update 16x16 64x64 256x32 8x512".split()
    assert report["config"]["scheduler"] == scheduler


@pytest.mark.parametrize("workers", sorted({1, len(CPUS)}))
def test_launch_costs_are_times_for_each_scheduler(cubeprobe: Cubeprobe, workers: int) -> None:
    flags = (*BRIEF, "--probe", "launch", "--max-workers", str(workers))
    results = {result["id"]: result for result in cubeprobe.json(*flags)["results"]}
    for scheduler in ("naive", "aside", "dispatcher"):
        for cost in ("round-trip", "barrier", "wake", "tasks"):
            result = results[f"cpu/launch/{cost}-{scheduler}"]
            skipped = workers == 1 and cost in ("barrier", "wake")
            assert result["status"] == ("skipped" if skipped else "ok")
            kind = ("task/s", True) if cost == "tasks" else ("s", False)
            assert (result["unit"], result["higher_is_better"]) == kind
    assert "round-trip-aside" in cubeprobe.run("cache", "show", "--max-workers", str(workers))[0]
    assert ["naive", "aside", "dispatcher"] in map(str.split, cubeprobe.run(*flags)[0].splitlines())
