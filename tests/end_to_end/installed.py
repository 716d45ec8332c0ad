"""What must hold of cubeprobe under any prefix."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import SHORT, Cubeprobe, with_mount

NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")


def assert_complete(prefix: Path) -> None:
    for pattern in (
        "cubeprobe/configs/fleet.json",
        "cubeprobe/configs/report.schema.json",
        "cubeprobe/docs/fleet.md",
        "man/man1/cubeprobe.1*",
        "bash-completion/completions/cubeprobe",
        "zsh/*/_cubeprobe",
        "fish/vendor_completions.d/cubeprobe.fish",
    ):
        assert list((prefix / "share").glob(pattern)), pattern


def assert_on_glibc_alone(prefix: Path) -> None:
    programs = [each for each in (prefix / "bin").iterdir() if each.read_bytes()[:4] == b"\x7fELF"]
    listing = subprocess.check_output(["ldd", *programs], text=True, env={"PATH": os.defpath})
    outside = {
        name.split(".")[0]
        for name, path in re.findall(r"(\S+) => (.*)", listing)
        if not path.startswith(str(prefix))
    }
    assert outside <= {"libc", "libm", "libdl", "libpthread", "librt"}


def assert_sweeps_alone(prefix: Path, checkout: Path) -> None:
    """As an ordinary user, for whom an empty folder has taken the checkout's place."""
    command = with_mount(f'mount -t tmpfs none {shlex.quote(str(checkout))} && exec "$@"')
    command += NOBODY if os.geteuid() == 0 else ()
    home = prefix.parent / "home"
    home.mkdir()
    home.chmod(0o777)
    program = Cubeprobe(home, [*command, str(prefix / "bin" / "cubeprobe")])
    program.environment.pop("CUBEPROBE_OPENCL_LOADER", None)
    report = program.json(*SHORT)
    assert report["results"][0]["status"] == "ok" and report["devices"][0]["pool"]["pinned"]
    assert program.cache_files()[0].stat().st_uid != 0
