"""`fleet run` and the examples, on a real Slurm, Open MPI and ClusterShell."""

import copy
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import Slurm, mpi_arguments, private_network, slurm
from harness import BUILD, CPUS, ROOT, SMALL_JOB, Cubeprobe, Json, statuses
from made_up import save_baseline
from servers import eventually

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")

PROGRAM = str(BUILD / "cubeprobe")
RUN = ("fleet", "run", "--output", "out", *SMALL_JOB)
BOTH = {"n1": "reported", "n2": "reported"}
# What n2 does in cubeprobe's place, and what must then be said of it.
FAULTS = {
    "garbage": ("head -c 9999 /dev/urandom; echo; echo junk; exit 1", "garbled"),
    "crash": ("kill -SEGV $$", "failed"),
    "task-killed": ("sleep 0.5; kill -KILL $PPID", "failed"),
    "hang": ("exec sleep 100", "timed-out"),
}


def faulty(home: Path, fault: str) -> tuple[str, ...]:
    """n1 answers late, so that it would be lost if n2's end ended the job."""
    program = home / "program"
    program.write_text(
        '#!/bin/sh\n[ "${SLURMD_NODENAME:-$(uname -n)}" = n2 ] || '
        f'{{ sleep 2; exec {PROGRAM} "$@"; }}\n{FAULTS[fault][0]}'
    )
    program.chmod(0o755)
    return ("--program", str(program), "--timeout", "6s" if fault == "hang" else "5min")


def usable_cpus(home: Path) -> list[int]:
    reports = [json.loads(file.read_text()) for file in home.glob("out/*.json")]
    return [report["devices"][0]["topology"]["usable_cpus"] for report in reports]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Slurm]:
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "cubeprobe").symlink_to(PROGRAM)
    with slurm(folder) as started:
        yield started


@pytest.mark.parametrize("job", [[], ["salloc", "-N2", "-n4", "--exclusive"]], ids=["alone", "job"])
def test_slurm_gives_a_task_the_whole_node(tmp_path: Path, cluster: Slurm, job: list[str]) -> None:
    cubeprobe = Cubeprobe(tmp_path, [*cluster.enter, *job, PROGRAM])
    output = cubeprobe.run(*RUN, "--launcher", "slurm", "--json", *([] if job else ["--", "-N2"]))
    assert statuses(json.loads(output[0])) == BOTH
    assert usable_cpus(tmp_path) == [len(CPUS)] * 2


@pytest.mark.skipif(len(CPUS) < 2, reason="it needs two CPUs")
def test_a_job_that_has_part_of_each_node_is_inconclusive(tmp_path: Path, cluster: Slurm) -> None:
    cubeprobe = Cubeprobe(tmp_path, [*cluster.enter, "salloc", "-N2", "-n2", PROGRAM])
    roll = cubeprobe.json("fleet", "run", "--output", "out", status=3)
    assert statuses(roll) == {"n1": "inconclusive", "n2": "inconclusive"}


@pytest.mark.parametrize("fault", FAULTS)
def test_slurm_outlives_a_faulty_node(tmp_path: Path, cluster: Slurm, fault: str) -> None:
    # In a step of the task's own, its parent would be Slurm's daemon.
    job = ["salloc", "-N2", "--exclusive"] if fault == "task-killed" else []
    cubeprobe = Cubeprobe(tmp_path, [*cluster.enter, *job, PROGRAM])
    flags = ("--launcher", "slurm", *faulty(tmp_path, fault), "--json", "--", "-N2")
    output = cubeprobe.run(*RUN, *flags, status=1, errors="replace")[0]
    assert statuses(json.loads(output)) == BOTH | {"n2": FAULTS[fault][1]}
    eventually(lambda: not cluster.ask("squeue", "-h"))


def test_the_batch_script_gathers_and_reports(tmp_path: Path, cluster: Slurm) -> None:
    script = ROOT / "configs" / "slurm" / "fleet.sbatch"
    job = subprocess.run([*cluster.enter, "sbatch", "-W", "-N2", script, *SMALL_JOB], cwd=tmp_path)
    (log,) = tmp_path.glob("*.log")
    assert job.returncode == 3 and "too small" in log.read_text(), log.read_text()
    assert {file.name[:2] for file in tmp_path.glob("*/*.json")} == {"n1", "n2"}
    assert "2 nodes" in next(tmp_path.glob("*/fleet.html")).read_text()


def test_the_health_check_drains_a_node_that_lost_memory(tmp_path: Path, tiny_report: Json) -> None:
    richer = copy.deepcopy(tiny_report)
    richer["devices"][0]["topology"]["memory_bytes"] *= 2
    save_baseline(tmp_path / "baseline.json", richer)
    (tmp_path / "cubeprobe").symlink_to(PROGRAM)
    check = tmp_path / "check"
    check.touch(0o755)
    config = f"HealthCheckProgram={check}\nHealthCheckNodeState=IDLE\nHealthCheckInterval=2\n"
    check.write_text("#!/bin/sh\n")
    with slurm(tmp_path, config) as cluster:
        example = (ROOT / "configs" / "slurm" / "health-check.sh").read_text()
        variables = " ".join(word for word in cluster.enter if word.split("=")[0].isupper())
        for old, new in (("PATH=/usr/local/bin:/usr/bin:/bin", variables),
                         ("/etc/cubeprobe", str(tmp_path)), ("/var/log", f"{tmp_path}/log")):
            example = example.replace(old, new)
        check.write_text(example)
        reasons = ("sinfo", "-h", "-N", "-t", "drain", "-o", "%N %E")
        eventually(lambda: cluster.ask(*reasons).count("cubeprobe regression: Lost hardware") == 2)


def test_scontrol_takes_the_host_list(tmp_path: Path, tiny_report: Json) -> None:
    (tmp_path / "hosts").write_text("n[1-2]\n")
    (tmp_path / "other.json").write_text(json.dumps(tiny_report))
    report = ("fleet", "report", "other.json", "--expect", "hosts", "--format", "hostlist")
    hosts = Cubeprobe(tmp_path).run(*report, status=1)[0].strip()
    with slurm(tmp_path) as cluster:
        cluster.ask("scontrol", "update", f"NodeName={hosts}", "State=DRAIN", "Reason=cubeprobe")
        assert cluster.ask("sinfo", "-h", "-t", "drain", "-o", "%N") == "n[1-2]\n"


@pytest.mark.parametrize("fault", [None, *FAULTS])
def test_open_mpi_is_unbound_and_outlives_a_faulty_node(tmp_path: Path, fault: str | None) -> None:
    with private_network() as network:
        flags = ("--launcher", "mpi", "--json", *(faulty(tmp_path, fault) if fault else ()))
        output = Cubeprobe(tmp_path, [*network, PROGRAM]).run(
            *RUN, *flags, "--", *mpi_arguments(tmp_path), status=1 if fault else 0, errors="replace"
        )[0]
    assert statuses(json.loads(output)) == BOTH | ({"n2": FAULTS[fault][1]} if fault else {})
    assert set(usable_cpus(tmp_path)) == {len(CPUS)}


def test_clush_names_a_node_on_which_nothing_starts(cubeprobe: Cubeprobe) -> None:
    clush = "clush -R exec -w n[1-2] env SLURMD_NODENAME=%h"
    assert statuses(cubeprobe.json(*RUN, "--launcher-command", clush)) == BOTH
    (cubeprobe.home / "only-n1").symlink_to("/usr/bin/env")
    roll = cubeprobe.json(*RUN, "--launcher-command", clush.replace("env", "./only-%h"), status=1)
    assert statuses(roll) == BOTH | {"n2": "failed"}
    assert "only-n2" in roll["nodes"][1]["reason"]
