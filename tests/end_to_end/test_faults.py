"""Bad input, bad hardware and awkward surroundings."""

import subprocess

import pytest

from harness import CPUS, FOREIGN_ISA, SHORT, TINY, Cubeprobe, inject


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "needs a command"),
        ("sweeep", '"sweep"?'),
        ("cache", "cache needs a command"),
        ("sweep --acess read", "--access?"),
        ("sweep --access raed", '"read"?'),
        ("sweep --access read copy", "commas"),
        ("sweep full", "--config full"),
        ("check b.json", "--baseline b.json"),
        ("check --baseline b.json", "record one"),
        ("get value", "--field value"),
        ("help", "write --help"),
        ("sweep --size", "--size"),
        ("sweep --size 12GiG", "unknown unit"),
        ("sweep --size 1,5GB", "comma"),
        ("sweep --size 8", "too small"),
        ("sweep --budget 10", "no unit"),
        ("sweep --cpus 3-1", "backwards"),
        ("sweep --cpus 9999", "9999"),
        ("sweep --workers 0", "at least 1"),
        ("sweep --workers 8000", "8000"),
        ("sweep --workers 2-65535", "limit"),
        ("sweep --budget 1e-320ms", "limit"),
        ("sweep --skip-packages 999", "leaves nothing"),
        ("sweep --max-cpus -1", "whole number"),
        ("sweep --pin maybe", "auto, on, off"),
        ("sweep --isa mmx", "unknown ISA"),
        ("sweep --label rack", "KEY=VALUE"),
        ("sweep --cache here --no-cache", "contradict"),
        ("sweep --config quik", '"quick"?'),
        ("sweep --config absent.json", "absent.json"),
        ("sweep --config /dev/zero", "limit"),
        ("sweep --output a.txt", ".txt"),
        ("topology --topology /dev/null", "lstopo"),
        ("sweep --memory-spec DDR5", "8xDDR5-4800"),
        ("sweep --probe latency --size 100", "too small"),
        ("sweep -- ./app", "only tune, run"),
        ("get raed", '"read"?'),
        ("get read --field cores", "workers, cpus, value"),
        ("run", "needs a program"),
        ("run ./app", "put --"),
        ("ceiling", "--bytes"),
        ("ceiling --bytes 1k --flops many", "2e9"),
        ("ceiling --bytes 1k --access compute", "--flops"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(cubeprobe: Cubeprobe, arguments: str, cause: str) -> None:
    assert cause in cubeprobe.refusal(*arguments.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--size 900TiB", "can't fit"),
        ("--output absent/a.json", "absent/a.json"),
        ("--output json:.", "directory"),
        (f"--isa {FOREIGN_ISA}", "have no"),
    ],
)
def test_the_impossible_exits_5_before_any_memory_is_filled(
    cubeprobe: Cubeprobe, arguments: str, cause: str
) -> None:
    errors = cubeprobe.refusal("sweep", "-v", *arguments.split(), status=5)
    assert cause in errors
    assert "filled" not in errors


def test_a_full_disk_exits_5_and_the_figures_are_still_shown(cubeprobe: Cubeprobe) -> None:
    assert cubeprobe.json(*TINY, "--output", "/dev/full", status=5)["results"]
    with open("/dev/full", "w") as full:
        assert "standard output" in cubeprobe.run("topology", stdout=full, status=5)[1]


def test_a_wrong_result_exits_1_and_is_never_a_figure(cubeprobe: Cubeprobe) -> None:
    cubeprobe.json("sweep", "--access", "copy", "--budget", "100ms")
    cubeprobe.trust_cache()
    # With this in the cache, libc's copy runs however short the time is.
    (file,) = cubeprobe.cache_files()
    variant = cubeprobe.json("cache", "show")["entries"]["cpu/bandwidth/copy"]["fastest"]["variant"]
    file.write_text(file.read_text().replace(f'"{variant}"', '"libc/memcpy"'))
    inject(cubeprobe, "copy")
    read, copy = cubeprobe.json(*SHORT, "--access", "copy", status=1)["results"]
    assert read["status"] == "ok"
    assert (copy["status"], copy["value"], copy["verified"]) == ("failed", None, False)
    assert "libc/memcpy" in copy["reason"]


def test_a_failed_pin_is_reported_or_with_pin_on_refused(cubeprobe: Cubeprobe) -> None:
    inject(cubeprobe, "pin")
    report = cubeprobe.json(*TINY)
    assert report["devices"][0]["pool"] == {"pinned": False, "spinning": False}
    assert any("Pinning" in warning for warning in report["results"][0]["warnings"])
    assert "can't pin" in cubeprobe.refusal(*TINY, "--pin", "on", status=5)


def test_it_keeps_to_the_affinity_mask(cubeprobe: Cubeprobe) -> None:
    cubeprobe.command = ["taskset", "-c", str(CPUS[-1]), *cubeprobe.command]
    assert cubeprobe.json(*SHORT)["results"][0]["configuration"]["cpus"] == [CPUS[-1]]


def test_it_works_with_no_home(cubeprobe: Cubeprobe) -> None:
    del cubeprobe.environment["HOME"]
    output, errors = cubeprobe.run(*SHORT)
    assert "B/s" in output
    assert "--cache" in errors


def test_a_decimal_comma_locale_changes_nothing(cubeprobe: Cubeprobe) -> None:
    locale = cubeprobe.home / "de_DE.UTF-8"
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locale]).returncode != 0:
        pytest.skip("needs glibc's locale sources")
    cubeprobe.environment |= {"LOCPATH": str(cubeprobe.home), "LC_ALL": locale.name}
    assert subprocess.check_output(["printf", "%.1f", "1"], env=cubeprobe.environment) == b"1,0"
    report = cubeprobe.json("sweep", "--access", "read", "--size", "1.5MiB", "--budget", "0.1s")
    assert report["results"][0]["footprint_bytes"] == 1536 * 1024
    assert "1.5 MiB" in cubeprobe.run("sweep", "--dry-run", "--size", "1.5MiB")[0]
