"""What goes wrong around a sweep gives a right result or a clear error, never a false figure."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, CPUS, SHORT, TINY, Cubeprobe, inject, with_mount

needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")


def measuring(cubeprobe: Cubeprobe, *arguments: str) -> "subprocess.Popen[str]":
    """A sweep of `read`, once it has its workers and its memory."""
    sweep = cubeprobe.start("sweep", "-v", "--json", "--access", "read", *arguments)
    assert sweep.stderr and any("filled" in line for line in sweep.stderr)
    return sweep


def test_a_full_disk_loses_neither_the_old_file_nor_the_new_figures(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "disk").mkdir()
    fill = "echo old >disk/a.json; cat /dev/zero >disk/full 2>/dev/null"
    show = 'status=$?; cat disk/a.json; ls -A disk/ disk/cache; exit $status'
    script = f'mount -t tmpfs -o size=8k none disk; {fill}; "$@"; {show}'
    cubeprobe.command = [*with_mount(script), *cubeprobe.command]
    output, errors = cubeprobe.run(*SHORT, "--cache=disk/cache", "--output=disk/a.json", status=5)
    assert "B/s" in output and "\nold\n" in output and ".tmp" not in output
    assert "nothing was cached" in errors and errors.count("No space left") == 2


def test_a_limit_on_file_sizes_is_an_error_and_leaves_no_draft(cubeprobe: Cubeprobe) -> None:
    cubeprobe.command = ["prlimit", "--fsize=100", *cubeprobe.command]
    assert "too large" in cubeprobe.run(*TINY, "--output", "a.json", status=5)[1]
    assert list(cubeprobe.home.iterdir()) == []


def test_a_read_only_cache_is_still_read(cubeprobe: Cubeprobe) -> None:
    cubeprobe.json(*SHORT)
    cubeprobe.trust_cache()
    script = 'mount -o bind,ro .cache .cache && exec "$@"'
    cubeprobe.command = [*with_mount(script), *cubeprobe.command]
    output, errors = cubeprobe.run(*SHORT, "--json")
    assert json.loads(output)["results"][0]["configuration"]["source"] == "cache"
    assert "Read-only" in errors
    assert int(cubeprobe.run("get", "read")[0]) >= 1


@pytest.mark.parametrize("signals", ["--default-signal=PIPE", "--ignore-signal=PIPE"])
def test_a_closed_pipe_costs_no_file_and_is_no_success(cubeprobe: Cubeprobe, signals: str) -> None:
    outlet, inlet = os.pipe()
    os.close(outlet)
    cubeprobe.command = ["env", signals, *cubeprobe.command]
    status = 5 if "ignore" in signals else -signal.SIGPIPE
    cubeprobe.run(*SHORT, "--output", "a.json", stdout=inlet, status=status)
    os.close(inlet)
    assert json.loads((cubeprobe.home / "a.json").read_text())["results"][0]["verified"]
    assert cubeprobe.cache_files()


@pytest.mark.skipif(BUILD.name.endswith("san"), reason="a sanitizer reserves terabytes")
def test_any_limit_on_address_space_gives_the_whole_workload_or_an_error(tmp_path: Path) -> None:
    statuses = set()
    for mebibytes in (*range(64, 400, 16), 4096 + 128 * len(CPUS)):
        command = ["prlimit", f"--as={mebibytes << 20}", str(BUILD / "cubeprobe")]
        sweep = Cubeprobe(tmp_path, command).start(*SHORT, "--size", "256MiB", "--json")
        output, errors = sweep.communicate(timeout=300)
        statuses.add(sweep.returncode)
        if sweep.returncode == 0:
            assert json.loads(output)["results"][0]["footprint_bytes"] == 256 << 20
        else:
            assert output == "" and ("memory" in errors or "shared libraries" in errors), errors
    assert statuses - {127} == {0, 5}


@needs_two_cpus
def test_a_thread_that_cannot_start_is_an_error_with_a_way_out(cubeprobe: Cubeprobe) -> None:
    inject(cubeprobe, "thread")
    assert "--max-workers" in cubeprobe.refusal(*TINY, status=5)
    assert cubeprobe.json(*TINY, "--max-workers", "1")["results"][0]["status"] == "ok"


@needs_two_cpus
@pytest.mark.parametrize("left, pin", [(0, "auto"), (-1, "auto"), (0, "off")])
def test_a_cpu_taken_out_of_the_mask_is_an_error(cubeprobe: Cubeprobe, left: int, pin: str) -> None:
    sweep = measuring(cubeprobe, "--budget", "4s", "--pin", pin)
    for thread in Path(f"/proc/{sweep.pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), {CPUS[left]})
    output, errors = sweep.communicate(timeout=300)
    assert (sweep.returncode, output) == (5, "")
    assert "was taken from" in errors
    assert not cubeprobe.cache_files()


def test_a_sample_that_was_stopped_is_taken_again(cubeprobe: Cubeprobe) -> None:
    """Nearly all of a sweep's time is in samples, and the stops go on until it ends."""
    sweep = measuring(cubeprobe, "--size", "8MiB", "--budget", "1s")
    while sweep.poll() is None:
        for sent in (signal.SIGSTOP, signal.SIGCONT):
            sweep.send_signal(sent)
            time.sleep(0.1)
    output, errors = sweep.communicate()
    assert json.loads(output)["results"][0]["verified"]
    assert "taken again" in errors
