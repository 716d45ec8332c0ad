"""The README's examples, in their order, as a newcomer would type them."""

import os
import re
import subprocess
from pathlib import Path

from harness import BUILD, ROOT


def test_the_examples_run(tmp_path: Path) -> None:
    (tmp_path / "cubeprobe").symlink_to(BUILD / "cubeprobe")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    # The first block is what has started this test.
    lines = "".join(blocks[1:]).splitlines()
    assert lines
    for line in lines:
        done = subprocess.run(
            ["sh", "-c", line],
            cwd=tmp_path, env={"HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.defpath}"},
            capture_output=True, text=True, stdin=subprocess.DEVNULL,
        )
        # A verdict on real runs depends on timing.
        allowed = (0, 1, 3) if line.startswith("cubeprobe check") else (0,)
        assert done.returncode in allowed, (line, done.stdout, done.stderr)
        assert not re.search("cubeprobe: error|It failed|never tuned", done.stdout + done.stderr)
        assert all((tmp_path / name).exists() for name in re.findall(r"--output (\S+)", line))
    assert (tmp_path / "numbers.xz").exists()
