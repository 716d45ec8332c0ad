"""How a user's command is run, and `check --against`. No verdict rests on timing."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import termios
import time
from pathlib import Path

import pytest

from harness import Cubeprobe, Json
from made_up import save_baseline

TIME = ("--time-from", "took (.*)")
# It logs how many bytes its input had.
READER = "sh -c 'wc -c >>seen; echo took 1'"


def against(old: str, *new: str) -> tuple[str, ...]:
    return ("check", *TIME, "--against", old, "--", *new)


def verdict_on(cubeprobe: Cubeprobe, new: str, status: int, *flags: str) -> Json:
    check, *rest = against("echo took 100ms", "echo", "took", new)
    output, _ = cubeprobe.run(check, "--json", "--output", "v.json", *flags, *rest, status=status)
    return cubeprobe.json("report", "v.json") if output else {}


def has_ended(process: int) -> bool:
    for _ in range(300):
        try:
            if ") Z" in Path(f"/proc/{process}/stat").read_text():
                return True
        except OSError:
            return True
        time.sleep(0.1)
    os.kill(process, signal.SIGKILL)
    return False


def test_old_against_new_gives_an_ordinary_verdict(cubeprobe: Cubeprobe) -> None:
    slower = verdict_on(cubeprobe, "103ms", 1)
    assert (slower["verdict"], slower["cause"], slower["pairs"]) == ("regression", "code", 10)
    assert slower["results"][0]["id"] == "app/command/echo"
    assert slower["results"][0]["change"] == pytest.approx(0.03)
    assert verdict_on(cubeprobe, "101ms", 0)["results"][0]["threshold"] == 0.02
    assert verdict_on(cubeprobe, "103ms", 0, "--threshold", "5%")["verdict"] == "pass"
    assert verdict_on(cubeprobe, "50ms", 0)["results"][0]["gain"]
    assert verdict_on(cubeprobe, "200ms", 3, "--budget", "0.001ms")["pairs"] == 1
    assert cubeprobe.cache_files() == []


@pytest.mark.parametrize("words, status, cause", [
    (("--against", "true"), 2, "the new command too"),
    (("--against", "a | b", "--", "true"), 2, "script"),
    (("--against", "true", "--baseline", "b.json", "--", "true"), 2, "leave out --baseline"),
    (("--against", "false", "--", "true"), 5, "the old command failed"),
    (("--against", "true", "--", "./gone"), 5, "the new command was not found"),
    (("--against", "true", "--timeout", "1s", "--", "sleep", "60"), 5, "hung"),
])
def test_a_comparison_that_cannot_run(
    cubeprobe: Cubeprobe, words: tuple[str, ...], status: int, cause: str
) -> None:
    assert cause in cubeprobe.refusal("check", *words, status=status)


@pytest.mark.parametrize("script", ["read password </dev/tty", "stty -echo </dev/tty"])
def test_a_command_that_needs_the_terminal_is_not_waited_for(
    cubeprobe: Cubeprobe, script: str
) -> None:
    keyboard, terminal = os.openpty()
    errors = cubeprobe.refusal(
        "check", "--against", "true", "--timeout", "1min", "--", "sh", "-c", script, status=5,
        stdin=terminal, start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    os.close(keyboard)
    os.close(terminal)
    assert "the new command tried to use the terminal" in errors


def test_a_config_cannot_name_a_command(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "c.json").write_text('{"against": "touch ran"}')
    assert "unknown key" in cubeprobe.refusal("check", "--config", "c.json", "--", "true")


def test_a_quoted_command_keeps_its_arguments_out_of_the_verdict(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", tiny_report)
    for flags in (("--baseline", baseline), ("--against", "true")):
        for words, hint in ((("--", "./a --key S3CR3T"), "no quotes"),
                            (("--", "KEY=S3CR3T", "./a"), "env"),
                            (("--json", "S3CR3T", "--", "./a"), "unexpected")):
            assert hint in cubeprobe.refusal("check", *flags, "--output", "v.json", *words)
            assert "S3CR3T" not in (cubeprobe.home / "v.json").read_text()


@pytest.mark.parametrize("is_piped", [False, True])
def test_every_run_gets_all_the_input(cubeprobe: Cubeprobe, is_piped: bool) -> None:
    data = cubeprobe.home / "data"
    data.write_bytes(bytes(1_000_000))
    check = against(READER, "sh", "-c", "wc -c >>seen; echo took 1")
    if is_piped:
        with subprocess.Popen(["cat", data], stdout=subprocess.PIPE) as source:
            cubeprobe.run(*check, stdin=source.stdout)
    else:
        with data.open() as file:
            cubeprobe.run(*check, stdin=file)
    assert (cubeprobe.home / "seen").read_text().split() == ["1000000"] * 26


def test_input_that_never_ends_holds_nothing_up(cubeprobe: Cubeprobe) -> None:
    for source_command in (["sleep", "600"], ["yes"]):
        with subprocess.Popen(source_command, stdout=subprocess.PIPE) as source:
            try:
                cubeprobe.run(*against("echo took 1", "echo", "took", "1"), stdin=source.stdout)
            finally:
                source.kill()


def test_piped_input_that_no_run_reads_is_left_for_the_next_reader(cubeprobe: Cubeprobe) -> None:
    for outlet, inlet in (os.pipe(), [end.detach() for end in socket.socketpair()]):
        os.write(inlet, b"the next line\n")
        os.close(inlet)
        cubeprobe.run(*against("echo took 1", "echo", "took", "1"), stdin=outlet)
        with open(outlet, "rb") as rest:
            assert rest.read() == b"the next line\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_commands_children_end_with_cubeprobe(cubeprobe: Cubeprobe, stop: int) -> None:
    os.mkfifo(cubeprobe.home / "child")
    stubborn = "trap '' TERM; sleep 600 & echo $! >child; wait"
    process = cubeprobe.start("tune", "--", "sh", "-c", stubborn)
    child = int((cubeprobe.home / "child").read_text())
    process.send_signal(stop)
    process.communicate()
    assert has_ended(child)


def test_no_run_leaves_a_child_for_the_next(cubeprobe: Cubeprobe) -> None:
    leaves = "sleep 600 & echo $! >>children; exit 1"
    cubeprobe.refusal(*against(f"sh -c '{leaves}'", "true"), status=5)
    assert has_ended(int((cubeprobe.home / "children").read_text()))


def test_a_baseline_keeps_the_median_of_a_printed_figure(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "times").write_text("250ms\n440ms\n252ms\n330ms\n248ms\n")
    record = ("baseline", "--access", "read", "--size=3MiB", "--time-limit=50ms", "--runs=1")
    command = ("--", "sh", "-c", "echo took $(head -1 times); sed -i 1d times")
    cubeprobe.start(*record, *TIME, "--name", "solve", "--output", "b.json", *command).communicate()
    own = json.loads((cubeprobe.home / "b.json").read_text())["reports"][0]["results"][-1]
    # A first run that stalls for a second is repeated less often.
    expected = {5: 0.252, 3: 0.252, 1: 0.25}[own["measurement"]["samples"]]
    assert (own["id"], own["value"]) == ("app/command/solve", pytest.approx(expected))
