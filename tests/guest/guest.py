"""Debian's kernel under QEMU, with the binary inside and a shell to send scripts to.

The CPUs are emulated, so no figure means anything. What the kernel does with pages, control groups
and offline CPUs is real. Node 0 has CPUs 0 and 1, the two threads of one core, and node 1 has CPUs
2 and 3. Each node has 1 GiB.
"""

import base64
import json
import lzma
import os
import re
import select
import shutil
import subprocess
import warnings
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
DEBIAN = HERE.parents[1] / "build" / "debian"  # scripts/setup unpacks packages here.
PATIENCE_SECONDS = 240
# A boot takes ten seconds, but on rare occasions the kernel hangs under QEMU. cubeprobe has not
# run by then, so booting again can't hide a fault of ours.
BOOT_SECONDS = 120
BOOT_TRIES = 3

Json = dict[str, Any]


def newest(pattern: str) -> Path:
    found = sorted(DEBIAN.glob(pattern))
    assert found, f"build/debian has no {pattern}; run `scripts/setup guest`"
    return found[-1]


def install(program: Path, root: Path) -> None:
    """Copies a program into /bin, and its libraries to where it looks for them."""
    shutil.copy(program, root / "bin")
    listing = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    for library in re.findall(r"(/\S+) \(0x", listing):
        for place in (library.lstrip("/"), f"lib/{Path(library).name}"):
            (root / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / place)


def pack_initial_disk(folder: Path) -> Path:
    root = folder / "root"
    (root / "bin").mkdir(parents=True)
    install(Path(os.environ["CUBEPROBE_BUILD"]) / "cubeprobe", root)
    install(Path("/usr/bin/numactl"), root)
    install(newest("**/bin/busybox"), root)
    (root / "bin" / "sh").symlink_to("busybox")
    shutil.copy(HERE / "init", root)
    module = newest("**/*[0-9]-amd64/kernel/drivers/block/brd.ko*")
    code = module.read_bytes()
    (root / "brd.ko").write_bytes(lzma.decompress(code) if module.suffix == ".xz" else code)
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    disk = folder / "initrd"
    command = ["cpio", "--create", "--quiet", "--format=newc", f"--file={disk}"]
    subprocess.run(command, input=names, text=True, cwd=root, check=True)
    return disk


class Guest:
    def __init__(self, folder: Path) -> None:
        self.console = folder / "console"
        command = [
            "qemu-system-x86_64", "-nodefaults", "-no-reboot", "-display", "none",
            # Linux finds SMT siblings only if the emulated CPU is Intel's.
            "-accel", "tcg", "-cpu", "max,vendor=GenuineIntel",
            "-smp", "4,sockets=2,cores=1,threads=2", "-m", "2G",
            "-kernel", str(newest("boot/vmlinuz-*[0-9]-amd64")),
            "-initrd", str(pack_initial_disk(folder)),
            "-append", "console=ttyS0 loglevel=7 panic=-1 mitigations=off",
            "-serial", f"file:{self.console}", "-serial", "stdio",
        ]
        for node, cpus in enumerate(("0-1", "2-3")):
            command += ["-object", f"memory-backend-ram,id=ram{node},size=1G"]
            command += ["-numa", f"node,nodeid={node},cpus={cpus},memdev=ram{node}"]
        for _ in range(BOOT_TRIES):
            self.qemu = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if self._answer(BOOT_SECONDS) == "ready\n":
                return
            self.stop()
            warnings.warn(f"the guest did not boot\n{self._last_messages()}", stacklevel=1)
        raise AssertionError(f"the guest did not boot in {BOOT_TRIES} tries")

    def stop(self) -> None:
        self.qemu.kill()
        self.qemu.communicate()

    def _last_messages(self) -> str:
        return self.console.read_text(errors="replace")[-4000:]

    def _answer(self, seconds: float) -> str:
        """Its next line, or nothing if it has ended or stays silent for so long."""
        assert self.qemu.stdout
        line = b""
        while not line.endswith(b"\n"):
            ready = select.select([self.qemu.stdout], [], [], seconds)[0]
            more = os.read(self.qemu.stdout.fileno(), 65536) if ready else b""
            if not more:
                return ""
            line += more
        return line.decode()

    def run(self, script: str, status: int = 0) -> tuple[str, str]:
        """Its standard output and error. It stops at the first command that fails."""
        assert self.qemu.stdin and self.qemu.poll() is None, "the guest has stopped"
        self.qemu.stdin.write(base64.b64encode(script.encode()) + b"\n")
        self.qemu.stdin.flush()
        answer = self._answer(PATIENCE_SECONDS)
        if not answer:
            self.stop()
            raise AssertionError(f"the guest gave no answer\n{self._last_messages()}")
        code, *texts = answer.split(",")
        output, errors = (base64.b64decode(text).decode() for text in texts)
        assert int(code) == status, errors + output[:2000]
        return output, errors

    def json(self, script: str, status: int = 0) -> Json:
        document: Json = json.loads(self.run(script, status)[0])
        return document


def in_group(settings: dict[str, str]) -> str:
    """The start of a script that then runs in a control group with these files."""
    lines = ["mkdir -p /sys/fs/cgroup/job"]
    lines += [f"echo {value} >/sys/fs/cgroup/job/{name}" for name, value in settings.items()]
    return "\n".join([*lines, "echo $$ >/sys/fs/cgroup/job/cgroup.procs", ""])
