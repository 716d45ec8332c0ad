"""The README's examples, in their order, as a newcomer would type them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from cluster import slurm
from harness import BUILD, ROOT

# These may also find that this machine's noise is too much for them, or was a slowdown.
JUDGING = ("cubeprobe check", "cubeprobe fleet report")


def examples() -> list[str]:
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    # The first block is what has started this test.
    return [line for block in blocks[1:] for line in block.splitlines()]


@pytest.mark.skipif(os.geteuid() != 0, reason="Slurm's network namespace needs root")
def test_every_example_runs(tmp_path: Path) -> None:
    (tmp_path / "cubeprobe").symlink_to(BUILD / "cubeprobe")
    assert len(examples()) > 10
    with slurm(tmp_path) as cluster:
        for line in examples():
            done = subprocess.run(
                [*cluster.enter, "sh", "-c", line.replace("--nodes=500", "--nodes=2")],
                cwd=tmp_path, env={"HOME": str(tmp_path), "PATH": os.defpath},
                capture_output=True, text=True,
            )
            assert done.returncode in ((0, 1, 3) if line.startswith(JUDGING) else (0,)), done.stderr
            assert "cubeprobe: error" not in done.stderr
            assert done.stdout or line.startswith("cubeprobe report")
            assert all((tmp_path / name).exists() for name in re.findall(r"--output (\S+)", line))


def test_every_link_of_the_manual_leads_somewhere() -> None:
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, target, anchor)
