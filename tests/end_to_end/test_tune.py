"""`tune`, and `run` with what it found. The programs print their own speed, so nothing is timed."""

import json
import shlex
import subprocess

import pytest

from harness import CPUS, Cubeprobe, validate

pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="there is only one CPU")

RATE = ("--rate-from", r"([0-9.]+) tokens/s")
# It is twice as fast on one thread, which it takes from its argument or else from OpenMP's.
CONTENDED = """threads=${1:-${OMP_NUM_THREADS:-0}}
[ "$threads" = 1 ] && echo 40 tokens/s || echo 20 tokens/s
echo "$threads threads on $(env -u OMP_NUM_THREADS nproc)"
"""


def script(cubeprobe: Cubeprobe, text: str, name: str = "model.sh") -> tuple[str, ...]:
    (cubeprobe.home / name).write_text(text)
    return ("--", "sh", name)


@pytest.mark.parametrize("arguments", [("{threads}",), ()])
def test_run_applies_what_tune_proved(cubeprobe: Cubeprobe, arguments: tuple[str, ...]) -> None:
    command = (*script(cubeprobe, CONTENDED), *arguments)
    output, errors = cubeprobe.run("tune", *RATE, "--json", *command)
    assert "will run the command many times" in errors
    tuning = json.loads(output)
    assert (tuning["name"], tuning["gain"]) == ("model.sh", pytest.approx(1))
    best = tuning["best"]
    assert (best["threads"], len(best["cpus"]), best["value"]) == (1, 1, pytest.approx(40))
    assert {each["threads"] for each in tuning["tried"]} >= {1, len(CPUS)}
    validate(json.loads(cubeprobe.cache_files()[0].read_text()), "cache")

    assert cubeprobe.run("run", *command) == ("40 tokens/s\n1 threads on 1\n", "")
    assert cubeprobe.run("get", "threads", "--name", "model.sh")[0] == "1\n"
    answer = cubeprobe.json("get", "threads", "--name", "model.sh")
    assert (answer["workers"], answer["interleave"], answer["huge_pages"]) == (1, [], False)
    for words in (("triad", "--name=model.sh"), ("cpus", "--field=workers"), ("thread",)):
        cubeprobe.refusal("get", *words)
    assert "model.sh  1 thread" in cubeprobe.run("cache", "show")[0]
    assert "unchanged" in cubeprobe.run("run", "--name", "other", *command)[1]


def test_each_printed_line_starts_the_program_alike(cubeprobe: Cubeprobe) -> None:
    cubeprobe.environment["OMP_PROC_BIND"] = "spread"
    command = (*script(cubeprobe, CONTENDED + "echo $2 $OMP_PROC_BIND"), "{threads}", "it's; $x")
    output, _ = cubeprobe.run("tune", *RATE, "--name", "my model", "--cache", "own", *command)
    assert output.startswith("my model is 100% faster with 1 thread.")
    for line in output.splitlines()[-2:]:
        line = line.replace("cubeprobe", shlex.join(cubeprobe.command), 1)
        printed = subprocess.check_output(
            line, shell=True, cwd=cubeprobe.home, env=cubeprobe.environment, text=True
        )
        assert printed == "40 tokens/s\n1 threads on 1\nit's; $x\n"


def test_a_flat_program_is_started_plainly(cubeprobe: Cubeprobe) -> None:
    command = script(cubeprobe, 'echo 7 tokens/s >&2; echo "[$OMP_NUM_THREADS]"')
    assert "already best" in cubeprobe.run("tune", *RATE, *command)[0]
    tuning = json.loads(cubeprobe.run("tune", *RATE, "--json", *command)[0])
    assert (tuning["gain"], tuning["best"]["threads"]) == (0, len(CPUS))
    assert cubeprobe.run("run", *command)[0] == "[]\n"


@pytest.mark.parametrize("mishap, words", [("exit 3", "status 3"), ("exec sleep 60", "hung")])
def test_a_setting_that_fails_is_dropped(cubeprobe: Cubeprobe, mishap: str, words: str) -> None:
    command = (*script(cubeprobe, f'[ "$1" != 1 ] || {mishap}; echo 5 tokens/s'), "{threads}")
    output, _ = cubeprobe.run("tune", *RATE, "--timeout", "2s", *command)
    assert "Dropped: With 1 thread" in output and words in output


@pytest.mark.parametrize("mishap", ["exit 3", "exit 0", "exec sleep 60"])
def test_a_failed_plain_start_leads_to_fewer_threads(cubeprobe: Cubeprobe, mishap: str) -> None:
    text = f'[ "$1" != {len(CPUS)} ] || {mishap}; echo 5 tokens/s'
    command = (*script(cubeprobe, text), "{threads}")
    assert "fails when started plainly" in cubeprobe.run("tune", *RATE, "--timeout=2s", *command)[0]
    assert cubeprobe.run("run", *command)[0] == "5 tokens/s\n"


def test_a_command_that_cannot_be_repeated_is_an_error(cubeprobe: Cubeprobe) -> None:
    errors = cubeprobe.refusal("tune", "--", "mkdir", "output", status=5)
    assert "File exists" in errors and "safe to repeat" in errors
    assert cubeprobe.cache_files() == []


def test_a_program_that_never_works_is_an_error(cubeprobe: Cubeprobe) -> None:
    errors = cubeprobe.refusal("tune", *script(cubeprobe, "echo no model >&2; exit 2"), status=5)
    assert "no model" in errors and "status 2" in errors
    assert "printed no line" in cubeprobe.refusal("tune", *RATE, "--", "true", status=5)
    assert "regular expression" in cubeprobe.refusal("tune", "--rate-from", "(", "--", "true")
    assert "needs a command" in cubeprobe.refusal("tune")
    assert cubeprobe.cache_files() == []


def test_run_starts_a_program_with_nothing_cached(cubeprobe: Cubeprobe) -> None:
    command = ("run", "--", "sh", "-c", 'echo "-t{threads}${threads} [$OMP_NUM_THREADS]"')
    for _ in ("with a cache folder", "with none"):
        output, errors = cubeprobe.run(*command)
        assert output == f"-t{len(CPUS)} []\n" and "unchanged" in errors
        cubeprobe.environment.pop("HOME", None)
