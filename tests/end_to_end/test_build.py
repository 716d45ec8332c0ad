"""What the build must do for a packager, and in an unusual folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT

pytestmark = pytest.mark.skipif(BUILD.name.endswith("san"), reason="no sanitizer's build is used")


def cached(variable: str) -> str:
    values = re.findall(rf"^{variable}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return "".join(values)


def test_timed_code_is_optimized_under_any_build_type_and_flags(tmp_path: Path) -> None:
    same = ("CMAKE_CXX_COMPILER", "CMAKE_PREFIX_PATH")
    options = [f"-D{name}={cached(name)}" for name in same]
    options += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS=-O0", "-DCUBEPROBE_CUDA=OFF",
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options], check=True)
    levels = {}
    for unit in json.loads((tmp_path / "compile_commands.json").read_text()):
        for source in re.findall(r'^#include "(/.*?)"', Path(unit["file"]).read_text(), re.M):
            levels[Path(source)] = re.findall(r" -O(\w)", unit["command"])[-1]
    for folder, level in {"kernels": "3", "lib/runtime/pool": "2", "lib/measure": "2",
                          "probes/support": "2"}.items():
        assert {levels[source] for source in (ROOT / folder).rglob("*.cpp")} == {level}


def test_ctest_finds_the_tests_of_a_source_by_its_path() -> None:
    listed = subprocess.check_output(["ctest", "--test-dir", BUILD, "--show-only"], text=True)
    assert re.search("model/faults_test: ?twins end with arrays of one size", listed)


def script_in(checkout: Path, command: str) -> subprocess.CompletedProcess[str]:
    """Runs a command after the set-up that the scripts share, as if they were in that checkout."""
    (checkout / "scripts").mkdir(parents=True)
    common = shutil.copy(ROOT / "scripts" / "common.sh", checkout / "scripts")
    return subprocess.run(["bash", "-c", f'source "$0"; {command}', common], text=True,
                          env=os.environ | {"XDG_CACHE_HOME": "/cache"}, capture_output=True)


@pytest.mark.parametrize("name", ["lab tools", "r&d (old)", "José's"])
def test_conda_goes_to_a_path_that_its_compilers_can_run_from(tmp_path: Path, name: str) -> None:
    assert script_in(tmp_path / name, 'echo "$conda_env"').stdout == "/cache/cubeprobe-tools/env\n"


@pytest.mark.parametrize("name", ["a;b", "a:b", "a$b", 'a"b', "a[b]", "a\\b"])
def test_a_path_that_cmake_cannot_build_in_is_named(tmp_path: Path, name: str) -> None:
    done = script_in(tmp_path / name, "true")
    assert done.returncode == 5 and str(tmp_path / name) in done.stderr


def test_a_source_that_needs_its_neighbours_include_fails_alone(tmp_path: Path) -> None:
    (tmp_path / "whole.cpp").write_text("#include <cstddef>\nstd::size_t one;\n")
    (tmp_path / "lacking.cpp").write_text('#include "own.hpp"\nstd::size_t other;\n')
    (tmp_path / "own.hpp").touch()
    unit = tmp_path / "build" / "UnifiedSource.cpp"
    unit.parent.mkdir()
    unit.write_text(f'#include "{tmp_path}/whole.cpp"\n#include "{tmp_path}/lacking.cpp"\n')
    entry = {"file": str(unit), "command": f"'{cached('CMAKE_CXX_COMPILER')}' -o unit.o -c {unit}"}
    (unit.parent / "compile_commands.json").write_text(json.dumps([entry]))
    for changed, status in {"whole.cpp": 0, "lacking.cpp": 1, "own.hpp": 1}.items():
        command = [sys.executable, f"{ROOT}/scripts/compile_alone.py", "build", changed]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status
        assert done.stdout == f"{1 - status} of 1 sources compile alone\n"
