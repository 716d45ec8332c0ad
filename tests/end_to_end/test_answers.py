"""The commands that answer from the cache: get, run and ceiling."""

import ctypes.util
import json
import signal
import sys
from typing import Any

import pytest
from harness import CPUS, SHORT, Cubeprobe, Json

SHOW = "import json, os; print(json.dumps([dict(os.environ), sorted(os.sched_getaffinity(0))]))"
# Prints the CPUs of each thread of a parallel region, and then those of the main thread.
OPENMP = """
import ctypes, json, os, sys
masks = []
body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(
    lambda _: masks.append(sorted(os.sched_getaffinity(0))))
ctypes.CDLL(sys.argv[1]).GOMP_parallel(body, None, 0, 0)
print(json.dumps([sorted(masks), sorted(os.sched_getaffinity(0))]))
"""


def point(workers: int, value: float) -> Json:
    return {"workers": workers, "variant": "any", "value": value}


def curve(*points: tuple[int, float]) -> Json:
    axis = {"label": "any", "unit": "B"}
    return {"label": "any", "x": axis, "y": axis, "points": [{"x": x, "y": y} for x, y in points]}


def calibrate(cubeprobe: Cubeprobe, *slices: str, **entries: Json) -> list[int]:
    """Read is fastest on all the CPUs, and saturates on one. Gives the placement order."""
    cubeprobe.json(*SHORT, *slices)
    order: list[int] = cubeprobe.json("topology", *slices)["placement_order"]
    (file,) = cubeprobe.cache_files()
    cache = json.loads(file.read_text())
    read = cache["entries"]["cpu/bandwidth/read"]
    read |= {"fastest": point(len(order), 2e10), "saturating": point(1, 1.95e10)}
    read |= {"plain_loop": point(1, 1.5e10)}
    read |= {"provisional": False, "exceeds_cache": True, "best": None, "host_placement": None}
    cache["entries"] |= {f"cpu/{name}": read | entry for name, entry in entries.items()}
    file.write_text(json.dumps(cache))
    return order


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("get triad", "sweep --access triad"),
        ("get compute", "sweep --probe compute"),
        ("ceiling --bytes 1GiB", "sweep --probe curve"),
        ("get read --device cuda:99", "no device"),
    ],
)
def test_with_nothing_cached_it_says_what_to_run(
    cubeprobe: Cubeprobe, arguments: str, hint: str
) -> None:
    assert hint in cubeprobe.refusal(*arguments.split(), status=5)
    assert list(cubeprobe.home.iterdir()) == []


def test_get_prints_one_bare_value(cubeprobe: Cubeprobe) -> None:
    order = calibrate(cubeprobe)
    assert cubeprobe.run("get", "READ") == ("1\n", "")
    assert cubeprobe.run("get", "read", "--field", "cpus")[0] == f"{order[0]}\n"
    assert cubeprobe.run("get", "read", "--field", "value")[0] == "15000000000\n"
    assert cubeprobe.run("get", "read", "--field", "value", "--tuned")[0] == "19500000000\n"
    assert cubeprobe.run("get", "read", "--fastest")[0] == f"{len(order)}\n"
    assert cubeprobe.json("get", "read", "--fastest")["cpus"] == order


def test_the_answer_is_for_a_plain_loop_unless_a_tuned_one_is_asked_for(
    cubeprobe: Cubeprobe,
) -> None:
    entries: dict[str, Any] = {
        "bandwidth/read": {"plain_loop": point(len(CPUS), 1.5e10)},
        "reduce/sum": {"plain_loop": None},
    }
    calibrate(cubeprobe, **entries)
    for access in ("read", "sum"):
        plain, tuned = cubeprobe.json("get", access), cubeprobe.json("get", access, "--tuned")
        assert (plain["configuration"], plain["workers"]) == ("plain-loop", len(CPUS))
        assert (tuned["configuration"], tuned["workers"]) == ("saturating", 1)
    assert cubeprobe.run("get", "threads")[0] == f"{len(CPUS)}\n"
    assert cubeprobe.run("get", "cpus") == cubeprobe.run("get", "read", "--field", "cpus")
    threads = ("--", "printenv", "OMP_NUM_THREADS")
    assert cubeprobe.run("run", *threads) == (f"{len(CPUS)}\n", "")
    assert cubeprobe.run("run", "--tuned", *threads) == ("1\n", "")


def test_a_cache_of_the_first_release_answers_with_every_core(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe)
    (file,) = cubeprobe.cache_files()
    cache = json.loads(file.read_text())
    read = cache["entries"]["cpu/bandwidth/read"]
    del read["plain_loop"], read["version"]
    read["shapes"] = [point(workers + 1, 2e10) for workers in range(len(CPUS))]
    file.write_text(json.dumps(cache))
    output, errors = cubeprobe.run("get", "read")
    assert int(output) == len(cubeprobe.json("topology")["cores"])
    assert "`cubeprobe sweep --access read` refines it" in errors
    assert cubeprobe.run("get", "read", "--tuned") == ("1\n", "")


def test_get_answers_for_compute_and_warns_of_a_provisional_entry(cubeprobe: Cubeprobe) -> None:
    cubeprobe.run("sweep", "--probe", "compute", "--budget", "10ms")
    output, errors = cubeprobe.run("get", "compute")
    assert 1 <= int(output) <= len(CPUS)
    assert "provisional" in errors


def test_run_sets_the_mask_and_binds_threads_only_if_asked(cubeprobe: Cubeprobe) -> None:
    order = calibrate(cubeprobe)
    cubeprobe.environment["OMP_NUM_THREADS"] = "99"
    for flags, cpus in (((), order[:1]), (("--fastest",), order)):
        output, _ = cubeprobe.run("run", *flags, "--", sys.executable, "-c", SHOW)
        variables, mask = json.loads(output)
        assert mask == sorted(cpus)
        assert variables["OMP_NUM_THREADS"] == str(len(cpus))
        assert not {"OMP_PLACES", "OMP_PROC_BIND"} & set(variables)
        output, _ = cubeprobe.run("run", "--bind", *flags, "--", sys.executable, "-c", SHOW)
        variables, mask = json.loads(output)
        assert mask == sorted(cpus)
        assert variables["OMP_PLACES"] == ",".join(f"{{{cpu}}}" for cpu in cpus)
        assert variables["OMP_PROC_BIND"] == "close"


@pytest.mark.parametrize("runtime", ["gomp", "omp"])
@pytest.mark.parametrize(
    "inherited",
    ["", "GOMP_CPU_AFFINITY={}", "KMP_AFFINITY=explicit,proclist=[{}]", "OMP_PLACES={{{}}}"],
)
def test_openmp_keeps_all_the_advised_cpus_whatever_was_inherited(
    cubeprobe: Cubeprobe, runtime: str, inherited: str
) -> None:
    library = ctypes.util.find_library(runtime)
    if library is None:
        pytest.skip(f"lib{runtime} is not installed")
    calibrate(cubeprobe)
    name, _, value = inherited.format(CPUS[0]).partition("=")
    cubeprobe.environment |= {name: value} if name else {}
    program = ("--fastest", "--", sys.executable, "-c", OPENMP, library)
    output, errors = cubeprobe.run("run", *program)
    assert json.loads(output) == [[CPUS] * len(CPUS), CPUS]
    assert (f"dropping {name}" in errors) == bool(name)
    assert json.loads(cubeprobe.run("run", "--bind", *program)[0])[0] == [[cpu] for cpu in CPUS]


@pytest.mark.skipif(len(CPUS) < 2, reason="there is one CPU")
def test_a_nested_run_never_widens_its_mask(cubeprobe: Cubeprobe) -> None:
    order = calibrate(cubeprobe)
    narrowed = ("run", "--fastest", "--", "taskset", "-c", str(order[-1]))
    for outer, cpu in ((("run", "--"), order[0]), (narrowed, order[-1])):
        inner = (*cubeprobe.command, "run", "--fastest", "--", sys.executable, "-c", SHOW)
        output, errors = cubeprobe.run(*outer, *inner)
        variables, mask = json.loads(output)
        assert (mask, variables["OMP_NUM_THREADS"]) == ([cpu], "1")
        assert "within the mask" in errors


def test_a_variable_that_turns_binding_off_needs_no_warning(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe)
    cubeprobe.environment |= {"OMP_PROC_BIND": "FALSE", "KMP_AFFINITY": "disabled"}
    assert cubeprobe.run("run", "--", "true") == ("", "")


def test_run_passes_words_and_the_exit_status_through(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe)
    words = ["$HOME; *", "--help", "--", "", "-v"]
    assert cubeprobe.run("run", "--", "printf", "%s|", *words)[0] == "|".join(words) + "|"
    cubeprobe.run("run", "--", "sh", "-c", "exit 42", status=42)
    cubeprobe.run("run", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    ignoring = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    cubeprobe.run("run", "--", "sh", "-c", "kill -INT $$", status=0, **ignoring)
    assert '"./absent"' in cubeprobe.refusal("run", "--", "./absent", status=127)
    assert "denied" in cubeprobe.refusal("run", "--", "/etc/passwd", status=126)


@pytest.mark.parametrize("slices", [(), ("--skip-cpus", str(len(CPUS) // 2))])
def test_get_inside_run_gives_the_same_answer(cubeprobe: Cubeprobe, slices: tuple[str]) -> None:
    calibrate(cubeprobe, *slices)
    (cubeprobe.home / ".cache" / "cubeprobe").rename(cubeprobe.home / "moved")
    flags = ("--cache", "moved", *slices)
    outside = cubeprobe.json("get", "read", "--fastest", *flags)
    for again in ((), slices):
        inner = ("env", "-C", "/", *cubeprobe.command, "get", "read", "--fastest", "--json", *again)
        assert json.loads(cubeprobe.run("run", *flags, "--", *inner)[0]) == outside


@pytest.mark.skipif(len(CPUS) < 2, reason="there is one CPU")
def test_answers_beyond_their_cpus_say_so(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe)
    inner = ("run", "--", *cubeprobe.command)
    assert "outside `cubeprobe run`" in cubeprobe.refusal(*inner, "get", "triad", status=5)


@pytest.mark.parametrize("version", [1, 3])
def test_a_ceiling_warns_of_figures_from_an_older_method(
    cubeprobe: Cubeprobe, version: int
) -> None:
    entries: dict[str, Any] = {
        "curve/read-hot": {"series": curve((1, 1e9)), "version": version},
        "launch/round-trip-naive": {"unit": "s", "version": version},
    }
    calibrate(cubeprobe, **entries)
    errors = cubeprobe.run("ceiling", "--bytes", "8k")[1]
    assert errors.count("by an older method") == (2 if version == 1 else 0)


def test_a_mask_from_another_host_is_ignored(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe)
    cubeprobe.environment |= {"CUBEPROBE_RUN_MASK": "9000-9001", "CUBEPROBE_RUN_ORDER": "9000"}
    assert cubeprobe.run("get", "read")[0] == "1\n"


def test_a_ceiling_says_what_bounds_a_kernel(cubeprobe: Cubeprobe) -> None:
    hot = {"series": curve((2**13, 4e11), (2**17, 2e11), (2**28, 2e10))}
    entries: dict[str, Any] = {
        "curve/read-hot": hot,
        "curve/update-hot": hot,
        "curve/read-cold": {"series": curve((2**13, 1e10))},
        "compute/f32": {"fastest": point(1, 1e11), "unit": "FLOP/s"},
        "launch/round-trip-dispatcher": {"fastest": point(1, 3e-7), "unit": "s"},
        "launch/round-trip-naive": {"fastest": point(1, 1e-7), "unit": "s"},
    }
    calibrate(cubeprobe, **entries)

    def ceiling(flags: str) -> tuple[str, float, float]:
        found = cubeprobe.json("ceiling", *flags.split())
        return found["bound"], found["ceiling"], found["seconds"]

    assert ceiling("--bytes 64k --flops 0") == ("memory", 2.5e11, 2**16 / 2.5e11)
    assert ceiling("--bytes 64k --access update") == ("memory", 2.5e11, 2**17 / 2.5e11)
    assert ceiling("--bytes 64k --cold") == ("memory", 1e10, 2**16 / 1e10)
    assert ceiling("--bytes 1TiB --flops 1e15") == ("compute", 2e10, 1e4)
    assert ceiling("--bytes 1k --flops 2kFLOP") == ("launch", 4e11, 1e-7)
    said = cubeprobe.run("ceiling", "--bytes", "64k")[0]
    assert "At least 262 ns (3810000 passes/s), bound by memory" in said
    flags = ("ceiling", "--bytes", "1k", "--flops", "1", "--precision", "f16")
    assert "no peak for f16" in cubeprobe.refusal(*flags, status=5)


def test_no_cache_is_offered_as_memory_nor_memory_as_a_cache(cubeprobe: Cubeprobe) -> None:
    short: dict[str, Any] = {
        "curve/copy-hot": {"series": curve((2**20, 1e11)), "exceeds_cache": False}
    }
    calibrate(cubeprobe, **short)
    assert cubeprobe.json("ceiling", "--bytes", "1TiB")["ceiling"] == 2e10
    assert "--probe curve" in cubeprobe.refusal("ceiling", "--bytes", "64k", status=5)
    errors = cubeprobe.refusal("ceiling", "--bytes", "1TiB", "--access", "copy", status=5)
    assert "too little memory" in errors


def test_a_kernel_is_set_against_its_bound(cubeprobe: Cubeprobe) -> None:
    hot: Json = {"series": curve((2**16, 4e11), (2**30, 2e10)), "version": 99}
    copy = {"ordinary_stores": point(1, 1.25e10)}
    peak: Json = {"fastest": point(1, 1e11), "unit": "FLOP/s"}
    calibrate(cubeprobe, **{"curve/copy-hot": hot, "bandwidth/copy": copy, "compute/f32": peak})
    flags = ("ceiling", "--access", "copy", "--bytes", "2e10", "--seconds", "2")
    found = cubeprobe.json(*flags)
    assert (found["seconds"], found["share"]) == (1, 0.5)
    assert (found["ordinary_stores"]["seconds"], found["ordinary_stores"]["share"]) == (1.6, 0.8)
    assert "non-temporal" in cubeprobe.run(*flags)[0]
    cached = cubeprobe.json(*flags, "--working-set", "64KiB")
    assert cached["seconds"] == cached["ordinary_stores"]["seconds"] == 0.05
    too_fast = cubeprobe.run(*flags, "--seconds", "500us")[0]
    assert "beats the best that this machine has shown" in too_fast.replace("\n", " ")
    for more, label in [((), "your kernel: 10.0 GB/s"), (("--flops", "4e9"), "2.00 GFLOP/s")]:
        cubeprobe.run(*flags, *more, "--output", "roof.html")
        assert label in (cubeprobe.home / "roof.html").read_text()
    assert ".html" in cubeprobe.refusal(*flags, "--output", "roof.png")
    (cubeprobe.home / "shared.json").write_text('{"output": "node.html"}')
    cubeprobe.run(*flags, "--config", "shared.json")
    assert not (cubeprobe.home / "node.html").exists()


def test_gathers_are_bound_by_the_random_rates(cubeprobe: Cubeprobe) -> None:
    rates = {"random/read-huge-pages": 2e8, "random/read-small-pages": 1e8}
    calibrate(cubeprobe, **{name: {"fastest": point(1, rate)} for name, rate in rates.items()})
    flags = ("ceiling", "--access", "random", "--bytes", "6.4e9")
    found = cubeprobe.json(*flags, "--cold")
    assert (found["seconds"], found["small_pages"]["seconds"]) == (0.5, 1)
    assert found["huge_page_gain"] == 1
    assert 0.45 < cubeprobe.json(*flags, "--working-set", "1TiB")["seconds"] < 0.5
    assert "fits in" in cubeprobe.refusal(*flags, "--working-set", "4KiB")


def test_a_bound_is_the_best_shown_and_a_plain_loop_is_beside_it(cubeprobe: Cubeprobe) -> None:
    calibrate(cubeprobe, **{"bandwidth/read": {"best": 3e10}})
    found = cubeprobe.json("ceiling", "--bytes", "3e12")
    assert (found["seconds"], found["passes_per_second"]) == (100, 0.01)
    plain = found["plain_loop"]
    assert (plain["seconds"], plain["passes_per_second"]) == (200, 0.005)


@pytest.mark.skipif(len(CPUS) != 2, reason="the entry is of two workers")
def test_a_small_guests_answers_hold_in_any_placement(cubeprobe: Cubeprobe) -> None:
    entry = {"host_placement": {"latency": 5e-8}, "shapes": [point(2, 2e10), point(1, 1.95e10)]}
    calibrate(cubeprobe, **{"bandwidth/read": entry})
    if len(cubeprobe.json("topology")["cores"]) < 2:
        pytest.skip("the two CPUs share a core")
    for flags in [(), ("--tuned",)]:
        assert cubeprobe.run("get", "read", *flags)[0] == "2\n"
    assert cubeprobe.json("ceiling", "--bytes", "1TiB")["ceiling"] == 3.9e10
    beaten = cubeprobe.run("ceiling", "--bytes", "1TiB", "--seconds", "1s")[0]
    assert "host may have given it more" in beaten.replace("\n", " ")


def test_get_answers_for_any_cached_result(cubeprobe: Cubeprobe) -> None:
    times = {"latency/huge-pages": 9.5e-8, "latency/l1": 1e-9, "numa/latency": 2e-7}
    entries = {name: {"fastest": point(1, time), "unit": "s"} for name, time in times.items()}
    calibrate(cubeprobe, **entries, **{"compute/f64": {"fastest": point(1, 5e10)}})
    for name, shown in [("latency", "9.5e-08"), ("latency/l1", "1e-09"), ("f64", "50000000000")]:
        assert cubeprobe.run("get", name)[0] == shown + "\n"
    assert cubeprobe.run("get", "f64", "--field", "workers")[0] == "1\n"
    assert "--probe mix" in cubeprobe.refusal("get", "mix/2r1w", status=5)
    assert "cpu/latency/l1" in cubeprobe.refusal("get", "latency/l9", status=5)
    assert 'did you mean "triad"' in cubeprobe.refusal("get", "traid")
