"""Prints what became of each fault, and exits 1 if any went unnoticed."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from .edit import ROOT, Edit
from .guards import GUARDS, Guard
from .kernels import BATCHES

STACK = os.environ["CUBEPROBE_DEPS"]
COPY = ROOT / "build" / "mutants"
BUILD = COPY / "build" / STACK


def build(edits: Sequence[Edit], *targets: str) -> None:
    """Makes the copy this checkout with those edits, and touches no other file."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if not (ROOT / name).exists():
            continue
        content = (ROOT / name).read_bytes()
        for edit in edits:
            if edit.file == name:
                content = edit.applied_to(content.decode()).encode()
        if not (COPY / name).exists() or (COPY / name).read_bytes() != content:
            (COPY / name).parent.mkdir(parents=True, exist_ok=True)
            (COPY / name).write_bytes(content)
    if not BUILD.exists():
        BUILD.mkdir(parents=True)
        (COPY / "build" / "env").symlink_to(ROOT / "build" / "env")
        # Unoptimized, since nearly all the time goes into compiling.
        options = ["-DCUBEPROBE_TESTS=ON", "-DCUBEPROBE_CUDA=OFF", "-DCMAKE_CXX_FLAGS=-w",
                   "-DCMAKE_BUILD_TYPE=None", "-DCUBEPROBE_OPTIMIZE=OFF"]
        # With each file that gets a fault outside its unit, a fault recompiles only that file.
        faults = [edit for batch, _ in BATCHES for kind in batch.values() for edit in kind]
        edited = {edit.file for edit in faults + [guard.removal for guard in GUARDS]}
        options.append("-DCUBEPROBE_APART=" + ";".join(edited))
        subprocess.check_output(["cmake", "-S", str(COPY), "--preset", STACK, *options])
    subprocess.run(["ninja", "--quiet", "-C", BUILD, f"-j{os.cpu_count()}", *targets], check=True)


def sweep(flags: str) -> dict[str, str]:
    """The status of each result that isn't skipped, or "wrong" if its verification failed."""
    command = [str(BUILD / "cubeprobe"), "sweep", "--json", "--no-cache", "--time-limit", "1s"]
    done = subprocess.run([*command, *flags.split()], capture_output=True, timeout=600)
    return {
        each["id"]: "wrong"
        if (each["reason"] or "").startswith("wrong result") and done.returncode == 1
        else each["status"]
        for each in json.loads(done.stdout)["results"]
        if each["status"] != "skipped"
    }


def kernels() -> Iterator[tuple[str, bool]]:
    build([], "cubeprobe")
    sound = {flags: sweep(flags) for _, sweeps in BATCHES for flags in sweeps}
    yield "with no fault, all is ok", all(set(each.values()) == {"ok"} for each in sound.values())
    for faults, sweeps in BATCHES:
        for name, edits in faults.items():
            build(edits, "cubeprobe")
            for flags in sweeps:
                found = sweep(flags)
                for result in sound[flags]:
                    yield f"{name}: {result}", found.get(result) == "wrong"


def passes(guard: Guard, edits: Sequence[Edit]) -> bool:
    if guard.program == "pytest":
        build(edits, "cubeprobe", "faults")
        command = [sys.executable, "-B", "-m", "pytest", "--ignore-glob=*/integrations",
                   "tests/end_to_end", "-k", guard.test]
    else:
        build(edits, guard.program)
        command = [str(BUILD / "tests" / guard.program), "--abort", f"*{guard.test}*"]
    environment = os.environ | {"CUBEPROBE_BUILD": str(BUILD)}
    done = subprocess.run(command, cwd=COPY, env=environment, capture_output=True, timeout=600)
    return done.returncode == 0


def guards() -> Iterator[tuple[str, bool]]:
    # The build that removes a guard also restores the one before, if they are in the same file.
    ordered = sorted(GUARDS, key=lambda guard: guard.removal.file)
    sound = [passes(guard, []) for guard in ordered]
    for guard, passed in zip(ordered, sound):
        yield guard.trap, passed and not passes(guard, [guard.removal])


def main() -> int:
    kinds = {"kernels": kernels, "guards": guards}
    if not set(sys.argv[1:]) <= set(kinds):
        sys.exit("usage: scripts/mutate [kernels | guards]...")
    outcomes = []
    for kind in sys.argv[1:] or kinds:
        for name, caught in kinds[kind]():
            print("ok    " if caught else "MISSED", name, flush=True)
            outcomes.append(caught)
    print(f"{sum(outcomes)} passed, {outcomes.count(False)} failed")
    return int(not all(outcomes))


sys.exit(main())
