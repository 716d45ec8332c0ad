"""The tarball that scripts/package makes."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TINY, Cubeprobe


@pytest.mark.skipif(BUILD.name.endswith("san"), reason="a sanitizer's build is never packaged")
def test_the_tarball_runs_anywhere_on_glibc_alone(tmp_path: Path) -> None:
    tarball = subprocess.check_output([ROOT / "scripts" / "package", tmp_path], text=True).strip()
    elsewhere = tmp_path / "some where"
    elsewhere.mkdir()
    subprocess.run(["tar", "-xf", tarball, "-C", elsewhere, "--strip-components=1"], check=True)
    binary = elsewhere / "bin" / "cubeprobe"

    listing = subprocess.check_output(["ldd", binary], text=True, env={"PATH": os.defpath})
    outside = {
        name
        for name, path in re.findall(r"(\S+) => (.*)", listing)
        if not path.startswith(str(elsewhere))
    }
    glibc = {"libc", "libm", "libdl", "libpthread", "librt"}
    assert {name.split(".")[0] for name in outside} <= glibc
    assert Cubeprobe(tmp_path, [str(binary)]).json(*TINY)["results"][0]["status"] == "ok"
