import copy
import csv
import io
import json
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import pytest

from harness import ROOT, TINY, Cubeprobe, Json
from made_up import NASTY, save, save_baseline, varied, with_nasty_text

FILES = ("a.json", "a.html", "a.prom", "a.xml", "a.md", "a.csv", "bencher:b", "bencher-v1:c",
         "github-benchmark:d", "github-benchmark-smaller:e")
OUTPUTS = tuple(f"--output={file}" for file in FILES)


def export(cubeprobe: Cubeprobe, report: Json, kind: str) -> str:
    cubeprobe.run("report", save(cubeprobe.home / "in.json", report), "--format", kind,
                  "--output", "out.txt")
    return (cubeprobe.home / "out.txt").read_bytes().decode()


def test_a_saved_report_gives_what_its_sweep_gave(cubeprobe: Cubeprobe, full_report: Json) -> None:
    text = cubeprobe.run(*TINY, *OUTPUTS, "--details")[0]
    first = {file.name: file.read_bytes() for file in cubeprobe.home.iterdir()}
    assert len(first) == len(FILES)
    (cubeprobe.home / "a.json").rename(cubeprobe.home / "in.json")
    assert cubeprobe.run("report", "in.json", *OUTPUTS)[0] == ""
    assert first == {name: (cubeprobe.home / name).read_bytes() for name in first}
    assert cubeprobe.run("report", "in.json", "--details")[0].endswith(text)
    assert json.loads(export(cubeprobe, full_report | {"later": [{}]}, "json")) == full_report


def test_a_saved_verdict_gives_what_compare_gave(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", tiny_report)
    slower = varied(tiny_report, 0.5)
    for result in slower["results"][1:3]:
        result["measurement"]["busy"] = True
    slower["results"].pop()
    compare = ("compare", "--baseline", baseline, "--candidate", save(cubeprobe.home / "c", slower))
    text = cubeprobe.run(*compare, "--output", "v.json", "--output", "v.xml", status=1)[0]
    assert cubeprobe.run("report", "v.json")[0] == text
    xml = (cubeprobe.home / "v.xml").read_text()
    assert cubeprobe.run("report", "v.json", "--format", "junit")[0] == xml

    suite = ElementTree.fromstring(xml)[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["6", "1", "4"]
    failure = suite.findall("testcase[@name='cpu/reduce/sum']/failure")[0]
    assert failure.get("message") == failure.text == "regression: It was ok, and is now missing."
    allowed = cubeprobe.run(*compare, "--format", "junit", "--allow", "inconclusive", status=1)[0]
    assert ElementTree.fromstring(allowed)[0].get("skipped") == "4"


def test_text_stays_text(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    report = with_nasty_text(tiny_report)
    rows = list(csv.DictReader(io.StringIO(export(cubeprobe, report, "csv"), newline="")))
    assert [float(row["value"]) for row in rows if row["value"]] == [
        each["value"] for each in report["results"] if each["value"]
    ]
    legal = NASTY.replace("\x1b", "\ufffd")
    assert rows[0]["host"] == rows[0]["label_rack"] == rows[1]["reason"] == "'" + legal
    assert rows[0]["label_" + legal] == "key"

    suite = ElementTree.fromstring(export(cubeprobe, report, "junit"))[0]
    failure = suite.findall("testcase/failure")[0]
    assert suite.get("hostname") == failure.get("message") == failure.text == legal
    assert NASTY in json.loads(export(cubeprobe, report, "github-benchmark"))[0]["extra"]
    assert "\x1b" not in cubeprobe.run("report", "in.json")[0]


def test_a_soak_with_a_fault_fails_in_junit(cubeprobe: Cubeprobe) -> None:
    soak = json.loads((ROOT / "tests/formats/2/soak.json").read_text())
    assert ElementTree.fromstring(export(cubeprobe, soak, "junit"))[0].get("failures") == "0"
    for point in soak["results"][0]["series"]["points"]:
        point["y"] *= 0.5 if point["x"] > 5 else 1
    suite = ElementTree.fromstring(export(cubeprobe, soak, "junit"))[0]
    assert suite.get("failures") == "1"
    assert suite.findall("testcase[@name='fault/sustained-decline']/failure")


def test_trackers_get_their_own_units_and_one_direction(
    cubeprobe: Cubeprobe, full_report: Json
) -> None:
    full_report = varied(full_report)
    ok = {each["id"]: each for each in full_report["results"] if each["status"] == "ok"}
    bencher = json.loads(export(cubeprobe, full_report, "bencher"))
    assert bencher.keys() == ok.keys()
    assert bencher["cpu/reduce/sum"] == {"bandwidth": {"value": ok["cpu/reduce/sum"]["value"]}}
    assert bencher["cpu/latency/l1"] == {"latency": {"value": ok["cpu/latency/l1"]["value"] * 1e9}}
    assert json.loads(export(cubeprobe, full_report, "bencher-v1")) == {
        name: [{"measures": measures}] for name, measures in bencher.items()
    }
    for kind, higher in (("github-benchmark", True), ("github-benchmark-smaller", False)):
        output, errors = cubeprobe.run("report", "in.json", "--format", kind)
        assert "one direction" in errors
        assert {each["name"]: (each["value"], each["unit"]) for each in json.loads(output)} == {
            name: (each["value"], each["unit"])
            for name, each in ok.items()
            if each["higher_is_better"] == higher
        }


def test_a_bad_file_is_named_with_the_cause(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    def with_result(**fields: object) -> str:
        return json.dumps(tiny_report | {"results": [tiny_report["results"][0] | fields]})

    good = save(cubeprobe.home / "good.json", tiny_report)
    bad = cubeprobe.home / "bad.json"
    for text, cause in {
        json.dumps(tiny_report)[:-200]: "end of input|missing closing quote",
        " \n": "empty",
        json.dumps(tiny_report | {"schema_version": 2}): "newer cubeprobe",
        '{"access": ["read"]}': "not a report",
        '{"schema_version": 1, "entries": {}}': "not a report",
        '{"schema_version": 1, "reports": []}': "no report",
        "[" * 100_000: "32 levels",
        "[" + "{}," * 1_000_000 + "{}]": "not a report",
        with_result(value=0): "results[0].value",
        with_result(value=None): "results[0].value",
        with_result(verified=False): "results[0].verified",
        json.dumps(tiny_report | {"results": tiny_report["results"] * 2}): "results[5].id",
    }.items():
        bad.write_text(text)
        for command in (("report",), ("compare", "--baseline", good, "--candidate")):
            errors = cubeprobe.refusal(*command, "bad.json")
            assert "bad.json" in errors and any(each in errors for each in cause.split("|"))
    with bad.open("w") as file:
        file.truncate(1 << 40)
    assert "limit of 16 GiB" in cubeprobe.refusal("check", "--baseline", "bad.json")


def places(node: object, path: tuple[str | int, ...] = ()) -> Iterator[tuple[str | int, ...]]:
    """Of every field, and of the first item of each list."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield (*path, key)
            yield from places(value, (*path, key))
    elif isinstance(node, list) and node:
        yield from places(node[0], (*path, 0))


@pytest.mark.parametrize("odd", [None, 0, 1e30, [], "a/b/c"])
def test_no_odd_field_breaks_a_format(cubeprobe: Cubeprobe, full_report: Json, odd: object) -> None:
    """A report with one odd field is refused by name, or drawn."""
    charted = [each for each in full_report["results"] if each["series"] or each["matrix"]]
    merged = full_report["results"][0] | {
        key: value for each in charted for key, value in each.items()
        if value and key in ("series", "matrix", "cache_sizes")
    }
    whole = full_report | {"results": [merged], "yardsticks": []}
    for *parents, last in places(whole):
        report = copy.deepcopy(whole)
        node: Any = report
        for parent in parents:
            node = node[parent]
        node[last] = odd
        process = cubeprobe.start("report", save(cubeprobe.home / "odd.json", report), "--output",
                                  "html:/dev/stdout", "--output", "prometheus:/dev/stdout")
        output, errors = process.communicate()
        assert process.returncode in (0, 2), (parents, last, errors)
        assert ("odd.json" in errors) == (process.returncode == 2)
        assert "nan" not in output, (parents, last)
