"""Writes folders of system files, and has `doctor` read them."""

from pathlib import Path

from harness import Cubeprobe, Json

UDEV = "run/udev/data/+dmi:id"


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")


def diagnose(cubeprobe: Cubeprobe, root: Path, *flags: str, status: int = 0) -> Json:
    if (root / "topology.xml").exists():
        flags += ("--topology", str(root / "topology.xml"))
    return cubeprobe.json("doctor", "--sysroot", str(root), *flags, status=status)


def found(diagnosis: Json) -> dict[str, str]:
    return {finding["id"]: finding["severity"] for finding in diagnosis["findings"]}
