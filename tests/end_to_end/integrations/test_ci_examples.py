"""The CI examples' own steps gate a change to a repository, with cubeprobe from a release."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

from harness import BUILD, ROOT

EXAMPLES = ROOT / "configs" / "ci"


def make_release(folder: Path) -> Path:
    version = subprocess.check_output([BUILD / "cubeprobe", "--version"], text=True).split()[1]
    name = f"cubeprobe-{version}-linux-{platform.machine()}"
    (folder / name / "bin").mkdir(parents=True)
    (folder / name / "bin" / "cubeprobe").symlink_to(BUILD / "cubeprobe")
    tarball = folder / f"{name}.tar.gz"
    with tarfile.open(tarball, "w:gz") as archive:
        archive.add(folder / name, name)
    digest = hashlib.sha256(tarball.read_bytes()).hexdigest()
    (folder / "SHA256SUMS").write_text(f"{digest}  {tarball.name}\n{'0' * 64}  another.tar.gz\n")
    return tarball


def make_repository(folder: Path) -> str:
    """Its benchmark logs its version. Returns the commit that the last one is based on."""
    folder.mkdir()
    git = ["git", "-C", str(folder), "-c", "user.name=Test", "-c", "user.email=test@localhost"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    (folder / "Makefile").write_text("benchmark: source\n\tinstall source benchmark\n")
    for version in ("base", "change"):
        (folder / "source").write_text(f'#!/bin/sh\necho {version} >>"$HOME/ran"\n')
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", version], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD^"], text=True).strip()


def github_script() -> str:
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["check"]["steps"]
    assert any("--allow inconclusive" in step.get("run", "") for step in steps)
    checkout = steps[0]["with"]
    depth, path = checkout["fetch-depth"], checkout["path"]
    lines = [f'git clone --quiet --depth={depth} "file://$HOME/origin" {path}']
    for step in (each for each in steps if "run" in each):
        variables = "".join(f"export {key}={value}\n" for key, value in step.get("env", {}).items())
        # Each step is a new shell, and finds the folders that earlier ones added to PATH.
        lines += [f"({variables}{step['run']})", 'PATH=$(cat "$GITHUB_PATH"):$PATH']
    return "\n".join(lines).replace("${{ vars.CUBEPROBE_RELEASE }}", "$CUBEPROBE_RELEASE")


def gitlab_script() -> str:
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["speed"]
    assert job["allow_failure"]["exit_codes"] == [3]
    for artifact in (*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]):
        assert f"--output {artifact}" in job["script"][-1]
    clone = 'git clone --quiet --depth=1 "file://$HOME/origin" new && cd new'
    return "\n".join([clone, *job["before_script"], *job["script"]])


def run_job(home: Path, script: str) -> int:
    (home / "temporary").mkdir()
    release = f"file://{home}/release"
    environment = {
        "HOME": str(home), "PATH": os.defpath, "TMPDIR": f"{home}/temporary",
        "RUNNER_TEMP": f"{home}/temporary", "GITHUB_PATH": f"{home}/path",
        "GITHUB_STEP_SUMMARY": f"{home}/summary", "CUBEPROBE_RELEASE": release,
        "CI_PROJECT_DIR": f"{home}/new",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": make_repository(home / "origin"),
    }
    return subprocess.run(["bash", "-ec", script], cwd=home, env=environment).returncode


@pytest.mark.parametrize(
    "script, verdict, summary, figures",
    [(github_script(), "verdict.json", "summary", "| old | new |"),
     (gitlab_script(), "new/verdict.json", "new/verdict.xml", "s, was ")],
    ids=["github", "gitlab"],
)
def test_a_change_is_run_against_its_base(
    tmp_path: Path, script: str, verdict: str, summary: str, figures: str
) -> None:
    make_release(tmp_path / "release")
    assert run_job(tmp_path, script) in (0, 1, 3)  # Which of them depends on timing.
    runs = json.loads((tmp_path / verdict).read_text())["pairs"] + 1
    ran = (tmp_path / "ran").read_text().split()
    assert ran[0] == "base"  # The command of --against always runs first.
    assert sorted(ran) == ["base"] * runs + ["change"] * runs
    assert figures in (tmp_path / summary).read_text()


@pytest.mark.parametrize("script", [github_script(), gitlab_script()], ids=["github", "gitlab"])
def test_an_altered_tarball_is_not_used(tmp_path: Path, script: str) -> None:
    tarball = make_release(tmp_path / "release")
    tarball.write_bytes(tarball.read_bytes() + bytes(512))
    assert run_job(tmp_path, script) != 0
    assert not list(tmp_path.glob("temporary/**/bin"))


def test_the_workflows_pass_actionlint() -> None:
    if BUILD.name == "system" and not shutil.which("actionlint"):
        pytest.skip("Debian has no actionlint")
    workflows = [EXAMPLES / "github-actions.yml", ROOT / ".github" / "workflows" / "release.yml"]
    subprocess.run(["actionlint", *workflows], check=True)
