"""Building from a git URL, and the manual page and completions in the programs that read them."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, Cubeprobe
from installed import assert_complete, assert_sweeps_alone
from servers import eventually

COMPLETIONS = ROOT / "configs" / "completions"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_plain_cmake_builds_and_installs_a_clone(public_folder: Path) -> None:
    clone, prefix = public_folder / "clone", public_folder / "prefix"
    for command in (
        ["git", "clone", "--quiet", ROOT.as_uri(), str(clone)],
        ["cmake", "-S", str(clone), "-B", str(clone / "build"), "-DCUBEPROBE_CUDA=OFF"],
        ["cmake", "--build", str(clone / "build"), "--parallel", str(os.cpu_count())],
        ["cmake", "--install", str(clone / "build"), "--prefix", str(prefix)],
    ):
        subprocess.run(command, check=True, env={"PATH": "/usr/bin:/bin"})
    shutil.rmtree(clone)
    assert_complete(prefix)
    assert_sweeps_alone(prefix, ROOT)


def test_the_manual_page_is_sound_and_has_every_flag(cubeprobe: Cubeprobe) -> None:
    page = BUILD / "cubeprobe.1"
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning", page], capture_output=True, text=True)
    assert [line for line in lint.stdout.splitlines() if "missing date" not in line] == []
    text = subprocess.check_output(["mandoc", "-Thtml", page], text=True)
    for command in (["sweep"], ["check"], ["fleet", "run"], ["fleet", "report"]):
        flags = cubeprobe.run("complete", "--", *command, "--")[0].splitlines()
        assert len(flags) > 10
        assert [flag for flag in flags[1:] if flag.split()[0] not in text] == []


SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source {COMPLETIONS}/cubeprobe.bash"),
    "zsh": (["zsh", "-f", "-i"], f"fpath+={COMPLETIONS}; autoload compinit; compinit -u -D"),
    "fish": (["fish", "--no-config", "-i"], f"source {COMPLETIONS}/cubeprobe.fish"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_values_and_files(tmp_path: Path, shell: str) -> None:
    """The shell runs a stand-in that completes as cubeprobe does, and else records its words."""
    stand_in = tmp_path / "cubeprobe"
    stand_in.write_text(
        f'#!/bin/sh\n[ "$1" = complete ] && exec {BUILD}/cubeprobe "$@"\necho "$@" >words\n'
    )
    stand_in.chmod(0o755)
    (tmp_path / "hosts.txt").touch()
    command, setup = SHELLS[shell]
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path), "TERM": "xterm"}
    keyboard, terminal = pty.openpty()
    os.set_blocking(keyboard, False)

    def content(name: str) -> str:
        try:
            os.read(keyboard, 65536)
        except BlockingIOError:
            pass
        return (tmp_path / name).read_text()

    with subprocess.Popen(
        ["setsid", "--ctty", *command],
        stdin=terminal, stdout=terminal, stderr=terminal, cwd=tmp_path, env=environment,
    ) as process:
        try:
            os.write(keyboard, f"{setup}; echo yes >ready\n".encode())
            eventually(lambda: content("ready"))
            os.write(keyboard, b"cubeprobe fl\tru\t--allow-\t--launcher sl\t--exp\thos\t\n")
            words = eventually(lambda: content("words"))
        finally:
            process.kill()
    assert words == "fleet run --allow-partial --launcher slurm --expect hosts.txt\n"
