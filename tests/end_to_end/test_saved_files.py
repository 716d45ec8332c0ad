"""Reports as people keep them: gzipped, joined by jq, piped, and in great numbers."""

import gzip
import json
import subprocess
from collections.abc import Callable

import pytest

from harness import Cubeprobe, Json
from made_up import save, save_baseline, save_fleet, varied

Join = Callable[[list[Json]], bytes]
JOINS: dict[str, Join] = {
    "list.json": lambda reports: json.dumps(reports, indent=2).encode(),
    "lines.jsonl": lambda reports: "\n".join(map(json.dumps, reports)).encode(),
    "joined.json": lambda reports: "".join(json.dumps(each, indent=1) for each in reports).encode(),
    "packed.json.gz": lambda reports: gzip.compress(json.dumps(reports).encode()),
    "baselines.json": lambda reports: json.dumps(
        [{"reports": [each], "schema_version": 1} for each in reports]
    ).encode(),
}


@pytest.mark.parametrize("name", JOINS)
def test_reports_read_the_same_however_they_were_joined(
    cubeprobe: Cubeprobe, tiny_report: Json, name: str
) -> None:
    reports = [varied(tiny_report, run=run) for run in range(3)]
    plain = save(cubeprobe.home / "plain.json", {"schema_version": 1, "reports": reports})
    expected = cubeprobe.run("report", plain, "--format", "csv")[0]
    (cubeprobe.home / "in").mkdir()
    file = cubeprobe.home / "in" / name
    file.write_bytes(JOINS[name](reports))
    assert cubeprobe.run("report", "in", "--format", "csv")[0] == expected
    with file.open("rb") as piped:
        assert cubeprobe.run("report", "-", "--format", "csv", stdin=piped)[0] == expected
    file.write_bytes(JOINS[name](reports)[:-9])
    assert name in cubeprobe.refusal("report", "in")


def test_no_file_of_a_folder_is_skipped_in_silence(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    folder = cubeprobe.home / "fleet"
    save_fleet(folder, tiny_report, 8)
    (folder / "README").write_text("hello")
    (folder / "loop").symlink_to(folder)
    assert "README" in cubeprobe.run("fleet", "report", "fleet")[1]
    (folder / "n8.json.xz").write_bytes(b"\xfd7zXZ")
    damaged = cubeprobe.json("fleet", "report", "fleet", status=3)["damaged"]
    assert "n8.json.xz" in damaged[0]["file"]
    slow = json.dumps(varied(tiny_report, 0.5) | {"host": "n9"}).encode()
    (cubeprobe.home / "elsewhere").mkdir()
    (cubeprobe.home / "elsewhere/n9.json.gz").write_bytes(gzip.compress(slow))
    (folder / "linked").symlink_to("../elsewhere")
    assert cubeprobe.run("fleet", "report", "fleet", "--format", "hostlist", status=1)[0] == "n9\n"


def test_a_check_that_found_lost_hardware_counts_in_its_fleet(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    save_fleet(cubeprobe.home / "fleet", tiny_report, 8)
    larger = varied(tiny_report)
    larger["devices"][0]["topology"]["memory_bytes"] *= 2
    check = ("check", "--baseline", save(cubeprobe.home / "b.json", larger), "--host", "n3")
    cubeprobe.run(*check, "--output", "fleet/check.json", status=1)
    fleet = cubeprobe.json("fleet", "report", "fleet", "--output", "drain.hosts", status=1)
    worst = fleet["nodes"][0]
    assert (worst["host"], worst["status"]) == ("n3", "degraded")
    cubeprobe.refusal("fleet", "report", "gone", "--output", "drain.hosts")
    assert (cubeprobe.home / "drain.hosts").read_text() == ""


def test_a_floor_does_not_pass_a_small_group_on_its_other_results(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    save_fleet(cubeprobe.home / "fleet", tiny_report, 3)
    cubeprobe.run("fleet", "report", "fleet", "--floor", "cpu/bandwidth/read=1kB/s", status=3)
    cubeprobe.run("fleet", "report", "fleet", "--floor", "cpu/*=1kB/s")


def test_a_wrappers_message_is_no_host(cubeprobe: Cubeprobe) -> None:
    script = 'echo "NOTICE: logins are recorded"; echo "node2: no route"; "$@" | sed "s/^/node1: /"'
    (cubeprobe.home / "wrap").write_text(script)
    job = ("--size", "3MiB", "--budget", "100ms", "--allow-partial", "--output", "reports")
    roll = cubeprobe.json("fleet", "run", "--launcher-command", "sh wrap", *job, status=1)
    assert len(roll["nodes"]) == 2 and "node2" in [node["host"] for node in roll["nodes"]]


def test_a_history_has_its_steps_and_reads_back(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    reports = [varied(tiny_report, 1 if run < 150 else 0.9, run) for run in range(200)]
    for report in reports[150:]:
        report["devices"][0]["microcode"] = "0xbad"
    save(cubeprobe.home / "runs.json", reports)
    cubeprobe.run("report", "runs.json", "--output", "all.json", "--output", "all.html")
    text = " ".join(cubeprobe.run("report", "all.json")[0].split())
    assert f"1 step in 200 runs: - {reports[150]['created_at']}" in text and "to 0xbad" in text
    assert "% microcode</text>" in (cubeprobe.home / "all.html").read_text()
    assert 'microcode="0xbad"' in cubeprobe.run("report", "all.json", "--format", "prometheus")[0]


def test_endless_input_is_refused(cubeprobe: Cubeprobe) -> None:
    with subprocess.Popen(["yes", ""], stdout=subprocess.PIPE) as blanks:
        assert "limit of 1 MiB" in cubeprobe.refusal("report", "-", stdin=blanks.stdout)
        blanks.kill()


@pytest.mark.parametrize("packed", [False, True])
def test_what_follows_a_gzip_member_is_read(
    cubeprobe: Cubeprobe, tiny_report: Json, packed: bool
) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", tiny_report)
    good, *bad = [
        json.dumps(varied(tiny_report, factor, run)).encode()
        for run, factor in enumerate((1, 0.3, 0.3, 0.3), 10)
    ]
    file = cubeprobe.home / "joined"
    file.write_bytes(gzip.compress(good) + b"".join(map(gzip.compress, bad) if packed else bad))
    with file.open("rb") as piped:
        verdict = cubeprobe.json(
            "compare", "--baseline", baseline, "--candidate", "-", stdin=piped, status=1
        )
    assert verdict["candidate_reports"] == 4


def test_no_part_of_an_input_is_dropped_in_silence(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    plain = json.dumps(tiny_report).encode()
    packed = gzip.compress(plain)
    file = cubeprobe.home / "bad.json"
    for content, cause in (
        (packed + b"garbage", "not valid JSON"),
        (packed + b"\0" + plain, "not valid JSON"),
        (packed + packed[:1], "not valid JSON"),
        (packed + packed[:2], "cut short"),
        (packed[:-1], "cut short"),
        (plain + packed, "not valid JSON"),
        (json.dumps(tiny_report | {"reports": [tiny_report]}).encode(), "both a report and a list"),
    ):
        file.write_bytes(content)
        assert cause in cubeprobe.refusal("report", "bad.json")
    file.write_bytes(b'{"budget": "1s"}\0{"budget": "2s"}')
    assert "byte 17 is a NUL" in cubeprobe.refusal("sweep", "--dry-run", "--config", "bad.json")


def test_a_report_with_a_key_of_a_fleets_verdict_still_counts(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    save_fleet(cubeprobe.home / "fleet", tiny_report, 8)
    save(cubeprobe.home / "fleet/n9.json", varied(tiny_report, 0.5) | {"host": "n9", "outliers": 0})
    assert cubeprobe.run("fleet", "report", "fleet", "--format", "hostlist", status=1)[0] == "n9\n"


# How each input starts, what it then repeats, and the limit that stops it.
OVERSIZED = {
    "blanks": (b"[REPORT,", b" ", "1 MiB"),
    "blanks between documents": (b"REPORT", b"\n", "1 MiB"),
    "one comment": (b"[REPORT, /*", b"x", "1 MiB"),
    "many comments": (b"[REPORT,", b"//\n", "1 MiB"),
    "a string": (b'{"host": "', b"x", "1 MiB"),
    "a number": (b'{"host": 1', b"0", "1 MiB"),
    "items among blanks": (b'{"reports": [', b"{}," + b" " * 500_000, "64 MiB"),
    "tiny values": (b"[", b"0,", "4000000 values"),
    "tiny items": (b'{"reports": [', b"{},", "200000 reports"),
    "tiny documents": (b"REPORT", b"[]", "200000 reports"),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_input_past_a_limit_is_refused_by_that_limit(
    cubeprobe: Cubeprobe, tiny_report: Json, kind: str
) -> None:
    start, piece, limit = OVERSIZED[kind]
    head = gzip.compress(start.replace(b"REPORT", json.dumps(tiny_report).encode()))
    members = gzip.compress(piece * (2**20 // len(piece))) * 1000
    (cubeprobe.home / "huge.json.gz").write_bytes(head + members)
    assert f"limit of {limit}" in cubeprobe.refusal("report", "huge.json.gz")


def test_doubts_are_written_for_scripts_and_never_read(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    report = varied(tiny_report)
    for result in report["results"]:
        result["doubts"] = ["cut-short", "from a later release"]
        result["measurement"] |= {"throttled": False, "samples": 20, "remote_share": 0}
    first, second, third, *rest = report["results"]
    first["measurement"] |= {"busy": True, "samples": 2}
    second["measurement"]["remote_share"] = 0.5
    third |= {"status": "skipped", "reason": "no time"}
    again = cubeprobe.json("report", save(cubeprobe.home / "r.json", report))
    expected = [["busy", "brief"], ["wrong-pages"], None] + [[]] * len(rest)
    assert [result["doubts"] for result in again["results"]] == expected


def test_text_cannot_command_a_terminal_or_a_ci_runner(
    cubeprobe: Cubeprobe, tiny_report: Json
) -> None:
    report = tiny_report | {"host": "::error::a\u009b2J\u202e", "labels": {"k": "##[error]\x85"}}
    file = save(cubeprobe.home / "r.json", report)
    for flags in ((), ("--format", "markdown")):
        text = cubeprobe.run("report", file, *flags)[0]
        assert not any(part in text for part in ("::error", "##[", "\x9b", "\x85", "\u202e"))
