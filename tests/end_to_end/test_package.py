"""The packages that scripts/package makes, and what `cmake --install` installs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, ROOT
from installed import assert_complete, assert_on_glibc_alone, assert_sweeps_alone

pytestmark = pytest.mark.skipif(
    BUILD.name.endswith("san"), reason="a sanitizer's build is never packaged"
)


def package(*arguments: str | Path) -> str:
    command = [ROOT / "scripts" / "package", *arguments]
    environment = os.environ | {"CUBEPROBE_QUICK_PACKAGE": "1"}
    return subprocess.check_output(command, env=environment, text=True).strip()


def unpacked(folder: Path, *flags: str) -> Path:
    prefix = folder / "some where"
    prefix.mkdir()
    tarball = package(*flags, folder)
    subprocess.run(["tar", "-xf", tarball, "-C", prefix, "--strip-components=1"], check=True)
    return prefix


def test_the_tarball_runs_anywhere_on_glibc_alone(public_folder: Path) -> None:
    prefix = unpacked(public_folder)
    assert_complete(prefix)
    assert_on_glibc_alone(prefix)
    assert_sweeps_alone(prefix, ROOT)
    if BUILD.name == "conda":
        needs = (prefix / "share" / "cubeprobe" / "REQUIREMENTS").read_text()
        assert int(re.findall(r"glibc 2\.(\d+)", needs)[0]) <= 28
        assert not list(prefix.glob("lib/**/libicu*"))


def test_no_library_is_loaded_from_the_working_directory(tmp_path: Path) -> None:
    (tmp_path / "libz.so.1").write_text("not a library")
    assert b"cubeprobe" in subprocess.check_output([BUILD / "cubeprobe", "--version"], cwd=tmp_path)


def test_the_gpu_kit_brings_what_its_programs_need(public_folder: Path) -> None:
    prefix = unpacked(public_folder, "--gpu-kit")
    assert_on_glibc_alone(prefix)
    programs = {each.name for each in (prefix / "bin").iterdir() if os.access(each, os.X_OK)}
    assert programs >= {"cubeprobe", "gpu_tests", "gpu_bench", "test-gpus"}
    listing = subprocess.run([prefix / "bin" / "gpu_tests", "--list-tests"], capture_output=True)
    assert b"test cases" in listing.stdout


def test_cmake_installs_a_program_that_needs_no_build_folder(public_folder: Path) -> None:
    prefix = public_folder / "prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    assert_complete(prefix)
    assert_sweeps_alone(prefix, ROOT)


@pytest.mark.skipif(not Path("/usr/bin/dpkg").exists(), reason="this is not Debian or Ubuntu")
def test_dpkg_installs_and_removes_the_deb(public_folder: Path) -> None:
    deb = package("--deb", public_folder)
    assert "libc6 (>= 2." in subprocess.check_output(["dpkg-deb", "-f", deb, "Depends"], text=True)
    system = public_folder / "system"
    (system / "var" / "lib" / "dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={system}", "--log=/dev/null", "--force-not-root,depends,bad-path"]
    subprocess.run([*dpkg, "--install", deb], check=True)
    assert_complete(system / "usr")
    assert_on_glibc_alone(system / "usr")
    assert_sweeps_alone(system / "usr", ROOT)
    subprocess.run([*dpkg, "--purge", "cubeprobe"], check=True)
    assert not (system / "usr").exists()
