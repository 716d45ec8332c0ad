from collections.abc import Iterator

import pytest

from guest import Guest

TIDY_UP = """
cd /
killall -KILL cubeprobe sleep || true
while grep -qs . /sys/fs/cgroup/job/cgroup.procs; do usleep 10000; done
[ ! -d /sys/fs/cgroup/job ] || rmdir /sys/fs/cgroup/job
for switch in /sys/devices/system/cpu/cpu*/online; do echo 1 >$switch; done
echo always >/sys/kernel/mm/transparent_hugepage/enabled
rm -rf /work
mkdir /work
echo 1 >/proc/sys/vm/drop_caches
"""


@pytest.fixture(scope="session")
def booted(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guest]:
    machine = Guest(tmp_path_factory.mktemp("guest"))
    yield machine
    machine.stop()


@pytest.fixture
def tidied(booted: Guest) -> Guest:
    """The one guest, as it was after booting."""
    booted.run(TIDY_UP)
    return booted


@pytest.fixture
def guest(tidied: Guest) -> Iterator[Guest]:
    """With this, no test may have had a process killed for memory."""
    kills = tidied.run("grep oom_kill /proc/vmstat")[0]
    yield tidied
    assert tidied.run("grep oom_kill /proc/vmstat")[0] == kills
