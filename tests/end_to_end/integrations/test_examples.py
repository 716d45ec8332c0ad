"""Each example is checked by its own tool, and its command is run."""

import os
import re
import shlex
import subprocess

import pytest
import yaml

from harness import BUILD, ROOT, Cubeprobe, Json
from made_up import save_baseline

CONFIGS = ROOT / "configs"


def systemd_command() -> str:
    unit = (CONFIGS / "systemd" / "cubeprobe-check.service").read_text().replace("\\\n", " ")
    return str(re.findall("^ExecStart=(.*)", unit, re.MULTILINE)[0]).replace("%%", "%")


def nhc_command() -> str:
    return (CONFIGS / "nhc" / "nhc.conf").read_text().split("check_cmd_status -t 15 -r 0 ")[1]


@pytest.mark.parametrize("command", [systemd_command(), nhc_command()], ids=["systemd", "nhc"])
def test_the_command_checks(cubeprobe: Cubeprobe, tiny_report: Json, command: str) -> None:
    save_baseline(cubeprobe.home / "baseline.json", tiny_report, 0.001)
    words = [os.path.basename(word) for word in shlex.split(command)]
    process = cubeprobe.start(*words[1:])
    errors = process.communicate()[1]
    assert process.returncode in (0, 3), errors  # The host can always make a run busy.
    saved = [word for flag, word in zip(words, words[1:]) if flag == "--output"]
    assert all((cubeprobe.home / each.split(":")[-1]).stat().st_size > 0 for each in saved)


def test_systemd_accepts_the_units(cubeprobe: Cubeprobe) -> None:
    units = []
    for unit in (CONFIGS / "systemd").iterdir():
        units.append(cubeprobe.home / unit.name)
        units[-1].write_text(
            unit.read_text().replace("/usr/local/bin/cubeprobe", cubeprobe.command[0])
        )
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")


def test_the_daemon_set_writes_metrics_into_its_volume(cubeprobe: Cubeprobe) -> None:
    daemon_set = yaml.safe_load((CONFIGS / "kubernetes" / "daemonset.yml").read_text())["spec"]
    assert daemon_set["selector"]["matchLabels"] == daemon_set["template"]["metadata"]["labels"]
    pod = daemon_set["template"]["spec"]
    (container,) = pod["containers"]
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    assert set(mounts) == {volume["name"] for volume in pod["volumes"]}
    script = (
        container["args"][0]
        .replace(f"{mounts['program']}/bin", str(BUILD))
        .replace(mounts["textfile"], str(cubeprobe.home))
        .replace("sleep 10800 & wait", "exit")
    )
    subprocess.run([*container["command"], script], env={"NODE_NAME": "pool-7"}, check=True)
    assert 'host="pool-7"' in (cubeprobe.home / "cubeprobe.prom").read_text()
