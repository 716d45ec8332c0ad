"""No command destroys stored runs, and no earlier pass survives a run that was killed."""

import gzip
import json
import signal
import time
from pathlib import Path

import pytest

from harness import TINY, Cubeprobe, Json
from made_up import save, save_baseline, varied

COMPARE = ("compare", "--baseline", "other.json", "--candidate", "r.json")
COMMANDS = [
    ("report", "r.json"),
    ("diff", "r.json", "other.json"),
    COMPARE,
    ("check", "--baseline", "other.json"),
    ("fleet", "report", "r.json"),
    ("soak", "--duration", "100ms", "--size", "16MiB"),
    TINY,
]


@pytest.fixture
def home(cubeprobe: Cubeprobe, tiny_report: Json) -> Path:
    save(cubeprobe.home / "r.json", varied(tiny_report, run=99))
    save_baseline(cubeprobe.home / "other.json", tiny_report)
    return cubeprobe.home


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_no_output_replaces_stored_runs(
    cubeprobe: Cubeprobe, tiny_report: Json, home: Path, command: tuple[str, ...]
) -> None:
    runs = [varied(tiny_report, run=run) for run in (50, 51)]
    baseline = json.dumps({"schema_version": 1, "reports": runs}).encode()
    joined = "\n".join(map(json.dumps, runs)).encode()
    (home / "link.json").symlink_to("kept.json")
    for content in (baseline, joined, gzip.compress(joined), baseline[:-9]):
        (home / "kept.json").write_bytes(content)
        for output in ("kept.json", "html:kept.json", "link.json"):
            assert "would replace" in cubeprobe.refusal(*command, "--output", output)
            assert (home / "kept.json").read_bytes() == content


def test_no_output_replaces_an_input(cubeprobe: Cubeprobe, home: Path) -> None:
    save(home / "ci.json", {"threshold": "9%"})
    for command, file in (
        ((*COMPARE, "--config", "ci.json"), "ci.json"),
        (COMPARE, "r.json"),
        (("diff", "r.json", "other.json"), "r.json"),
        (("report", "r.json", "--format", "csv"), "r.json"),
    ):
        before = (home / file).read_bytes()
        assert file in cubeprobe.refusal(*command, "--output", f"./{file}")
        assert (home / file).read_bytes() == before


def test_a_new_answer_replaces_the_last(cubeprobe: Cubeprobe, home: Path) -> None:
    for command, file in ((COMPARE, home / "v.json"), (TINY, home / "s.json")):
        cubeprobe.run(*command, "--output", file.name, "--output", "page.html")
        file.write_text(file.read_text().replace('"host": "', '"host": "earlier-'))
        cubeprobe.run(*command, "--output", file.name, "--output", "page.html")
        assert "earlier-" not in file.read_text()


@pytest.mark.parametrize(
    "mistake", [COMPARE[:-2], (*COMPARE, "--treshold", "9%"), ("fleet", "report")], ids=str
)
def test_a_mistake_in_the_options_leaves_no_earlier_pass(
    cubeprobe: Cubeprobe, home: Path, mistake: tuple[str, ...]
) -> None:
    (home / "v.prom").write_text('cubeprobe_check_verdict{verdict="pass"} 1')
    cubeprobe.refusal(*mistake, "--output", "v.prom")
    assert 'verdict="inconclusive"} 1' in (home / "v.prom").read_text()


def test_an_output_that_cannot_be_written_keeps_no_pass(cubeprobe: Cubeprobe, home: Path) -> None:
    cubeprobe.run(*COMPARE, "--output", "v.json")
    limited = Cubeprobe(home, ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *cubeprobe.command))
    limited.run(*COMPARE, "--output", "v.json", status=5)
    assert (home / "v.json").read_text() == ""


def test_a_soak_that_cannot_start_keeps_the_last_report(cubeprobe: Cubeprobe, home: Path) -> None:
    before = (home / "r.json").read_bytes()
    cubeprobe.refusal("soak", "--duration=1s", "--size=999TiB", "--output=r.json", status=5)
    assert (home / "r.json").read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_check_leaves_no_earlier_pass(
    cubeprobe: Cubeprobe, home: Path, stop: signal.Signals
) -> None:
    outputs = ("--output=v.json", "--output=v.prom", "--output=v.xml")
    cubeprobe.run(*COMPARE, *outputs)
    assert 'verdict="pass"} 1' in (home / "v.prom").read_text()
    benchmark = ("sh", "-c", "touch started; exec sleep 5 >&- 2>&-")
    process = cubeprobe.start("check", "--baseline", "other.json", *outputs, "--", *benchmark)
    while process.poll() is None and not (home / "started").exists():
        time.sleep(0.01)
    process.send_signal(stop)
    process.communicate(timeout=60)
    assert process.returncode in (-stop, 128 + stop)
    assert json.loads((home / "v.json").read_text())["verdict"] == "inconclusive"
    assert 'verdict="pass"} 1' not in (home / "v.prom").read_text()
    assert "<error" in (home / "v.xml").read_text()
