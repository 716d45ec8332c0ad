import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import TINY, Cubeprobe, Json

# Under nohup, programs would inherit an ignored SIGHUP, which some tests send. A handler is not
# inherited.
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture
def cubeprobe(tmp_path: Path) -> Cubeprobe:
    return Cubeprobe(tmp_path)


@pytest.fixture
def public_folder() -> Iterator[Path]:
    """Unlike tmp_path, it is open to other users."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def tiny_report(tmp_path_factory: pytest.TempPathFactory) -> Json:
    return Cubeprobe(tmp_path_factory.mktemp("tiny")).json(*TINY)


@pytest.fixture(scope="session")
def full_report(tmp_path_factory: pytest.TempPathFactory) -> Json:
    flags = ("--probe", "all", "--access", "read,copy", "--size", "12MiB", "--time-limit", "1s")
    return Cubeprobe(tmp_path_factory.mktemp("full")).json("sweep", *flags)
