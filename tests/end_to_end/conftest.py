from pathlib import Path

import pytest

from harness import Cubeprobe


@pytest.fixture
def cubeprobe(tmp_path: Path) -> Cubeprobe:
    return Cubeprobe(tmp_path)
