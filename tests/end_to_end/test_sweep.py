"""What a sweep measures, prints and saves."""

import json
import os
import pty
from contextlib import suppress

import pytest

from harness import BASE_ISA, CPUS, FOREIGN_ISA, ROOT, TINY, Cubeprobe, Json, validate
from made_up import save, with_many_cpus

ACCESSES = ["read", "write", "copy", "triad"]
IDS = [f"cpu/bandwidth/{access}" for access in ACCESSES] + ["cpu/reduce/sum"]


def test_a_sweep_measures_and_verifies_every_access(cubeprobe: Cubeprobe) -> None:
    report = cubeprobe.json("sweep", "--config", "quick")
    order = cubeprobe.json("topology")["placement_order"]
    plan = cubeprobe.json("sweep", "--dry-run")["plan"]
    assert sorted(order) == CPUS
    assert [result["id"] for result in report["results"]] == IDS
    for result, step in zip(report["results"], plan, strict=True):
        chosen = result["configuration"]
        assert (result["status"], chosen["source"]) == ("ok", "search")
        assert chosen["cpus"] == order[: chosen["workers"]]
        assert result["saturation"]["workers"] <= chosen["workers"]
        assert result["footprint_bytes"] == step["footprint_bytes"]
        measured = {shape["workers"] for shape in result["shapes"]}
        assert measured >= {shape["workers"] for shape in step["shapes"]}
        if result["id"].endswith(("read", "sum")):
            assert result["ordinary_stores"] is None
        else:
            assert "/nt/" not in result["ordinary_stores"]["variant"]
    validate(report["config"], "config")
    assert sorted(cubeprobe.json("cache", "show")["entries"]) == sorted(IDS)


def test_the_table_shows_the_figures_of_the_saved_report(cubeprobe: Cubeprobe) -> None:
    label = 'note="Zürich" <a>, $(b)\\'
    flags = ("--details", "--output", "a.json", "--label", label, "--host", "n17")
    text, errors = cubeprobe.run(*TINY, *flags)
    report = json.loads((cubeprobe.home / "a.json").read_text())
    validate(report, "report")
    assert (report["host"], report["labels"]) == ("n17", {"note": label[5:]})
    for result in report["results"]:
        name = result["id"].split("/")[-1]
        row = next(line for line in text.splitlines() if line.startswith(name)).split()
        scale = {"kB/s": 1e3, "MB/s": 1e6, "GB/s": 1e9, "TB/s": 1e12}[row[2]]
        assert float(row[1]) * scale == pytest.approx(result["value"], rel=0.006)
        assert result["configuration"]["variant"] in row
        assert not result["exceeds_cache"]
    assert "cache" in text.split("Warning:")[1]
    assert "\033" not in text + errors
    assert [file.name for file in cubeprobe.home.iterdir()] == ["a.json"]


def test_each_simd_target_can_be_forced(cubeprobe: Cubeprobe) -> None:
    for target in cubeprobe.json(*TINY)["devices"][0]["simd"]["targets"]:
        for result in cubeprobe.json(*TINY, "--isa", target.upper())["results"]:
            assert result["configuration"]["variant"].startswith(target + "/")
            assert result["configuration"]["source"] == "forced"


def on_a_terminal(cubeprobe: Cubeprobe, *arguments: str) -> str:
    screen, terminal = pty.openpty()
    process = cubeprobe.start(*arguments, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait() == 0
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_and_colour_unless_refused(cubeprobe: Cubeprobe) -> None:
    shown = on_a_terminal(cubeprobe, *TINY)
    assert "0%  filling" in shown
    assert "\033[1m" in shown
    cubeprobe.environment["NO_COLOR"] = "1"
    assert "\033" not in on_a_terminal(cubeprobe, *TINY, "-q")


def test_logs_go_to_standard_error_as_the_verbosity_says(cubeprobe: Cubeprobe) -> None:
    output, errors = cubeprobe.run(*TINY, "--json", "-v")
    assert "searched for" in errors and "warning" in errors
    assert json.loads(output)["results"]
    assert cubeprobe.run(*TINY, "--json", "-q")[1] == ""


def test_help_is_short_and_help_all_has_every_option(cubeprobe: Cubeprobe) -> None:
    def words_after(*typed: str) -> list[str]:
        lines = cubeprobe.run("complete", "--", *typed)[0].splitlines()
        return [line.split("\t")[0] for line in lines]

    overview = cubeprobe.run("--help")[0]
    commands = [[word] for word in words_after("")]
    assert all(f"\n  {word} " in overview for (word,) in commands) and overview.count("?\n") == 4
    assert cubeprobe.refusal().startswith(overview)
    assert all(f"\n  {word} " in cubeprobe.refusal("cache") for word in ("show", "path", "clear"))
    commands += [[each, word] for each in ("fleet", "cache") for word in words_after(each, "")]
    for command in ([], *commands):
        text = cubeprobe.run(*command, "--help")[0]
        assert "Examples:\n  cubeprobe " in text and len(text.splitlines()) <= 40
        whole = cubeprobe.run(*command, "--help-all")[0]
        assert max(map(len, (text + whole).splitlines())) <= 80
        for flag in set(words_after(*command, "--")) - {"--help", "--help-all", "--version"}:
            assert flag in whole, (command, flag)


def test_a_default_sweep_fits_24_lines_and_tells_a_disturbance_once(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    busy = with_many_cpus(tiny_report)
    busy["results"].pop()  # Its matrix is of no default sweep.
    for result in busy["results"]:
        result |= {"exceeds_cache": True, "warnings": ["The machine was busy: very."]}
        result["measurement"]["busy"] = True
        result["measurement"]["load"] |= {"through": "cores", "on_worker_cores": 1.0}
    file = save(cubeprobe.home / "busy.json", busy)
    text = cubeprobe.run("report", file)[0]
    assert len(text.splitlines()) <= 1 + 24  # A saved report is also named.
    assert text.count("was busy") == text.count("Next: ") == 1 and "Use " in text
    assert "variant" not in text and "variant" in cubeprobe.run("report", file, "--details")[0]


def test_the_version_is_the_reports(cubeprobe: Cubeprobe) -> None:
    version = cubeprobe.json(*TINY)["tool"]["version"]
    assert cubeprobe.run("--version")[0] == f"cubeprobe {version}\n"


@pytest.mark.parametrize("preset", ["quick", "default", "full", "stream"])
def test_a_preset_is_its_file(cubeprobe: Cubeprobe, preset: str) -> None:
    file = ROOT / "configs" / f"{preset}.json"
    validate(json.loads(file.read_text()), "config")
    built_in = cubeprobe.json("sweep", "--dry-run", "--config", preset.title())
    assert built_in == cubeprobe.json("sweep", "--dry-run", "--config", str(file))
    ids = [step["id"] for step in built_in["plan"]]
    if preset == "full":
        probes = cubeprobe.run("sweep", "--help")[0].split("Probes:")[1].split("Formats")[0]
        measured = {each.split("/")[1] for each in ids}
        assert measured | {"transfer"} == set(probes.replace(",", " ").split())
    elif preset == "stream":
        assert [each.split("/")[2] for each in ids] == ["copy", "scale", "add", "triad", "dot"]
    else:
        assert ids == IDS


def test_a_report_sent_to_a_redirected_stream_is_added_to_it(cubeprobe: Cubeprobe) -> None:
    log = cubeprobe.home / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        cubeprobe.run(*TINY, "--output", "/dev/stdout", stdout=stream)
    assert log.read_text().startswith("earlier\n{")
    assert "Next: " in log.read_text()


def test_a_flag_overrides_what_this_machine_lacks(cubeprobe: Cubeprobe) -> None:
    (cubeprobe.home / "c.json").write_text(json.dumps({"isa": FOREIGN_ISA, "device": "cuda:0"}))
    cubeprobe.run("topology", "--config", "c.json")
    cubeprobe.refusal("sweep", "--config", "c.json", "--device", "cpu", status=5)
    cubeprobe.run("sweep", "--dry-run", "--config", "c.json", "--device", "cpu", "--isa", BASE_ISA)


def test_another_machine_is_planned_for_but_never_measured(cubeprobe: Cubeprobe) -> None:
    other = ("--topology", str(ROOT / "tests" / "end_to_end" / "two-packages.xml"))
    assert cubeprobe.json("topology", *other)["placement_order"] == [0, 4, 2, 6, 1, 5, 3, 7]
    plan = cubeprobe.json("sweep", "--dry-run", *other, "--skip-packages", "1")["plan"]
    assert [shape["cpus"] for shape in plan[0]["shapes"]] == [[4, 6, 5, 7], [4, 6], [4]]
    assert "--dry-run" in cubeprobe.refusal("sweep", *other)
    assert list(cubeprobe.home.iterdir()) == []
