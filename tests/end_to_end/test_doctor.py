"""`doctor`, on made-up system files."""

from pathlib import Path

import pytest

from harness import Cubeprobe, Json
from made_up import save, varied
from system_files import UDEV, diagnose, found, write

CPU = "sys/devices/system/cpu"
EDAC = "sys/devices/system/edac/mc"


def udev_slots(filled: int) -> str:
    lines = []
    for slot in range(12):
        keys = {"LOCATOR": f"DIMM_{'ABCDEFGHIJKL'[slot]}1", "SERIAL_NUMBER": "S3CR3T"}
        if slot < filled:
            keys |= {"SIZE": str(2**35), "TYPE": "<OUT OF SPEC>", "CONFIGURED_SPEED_MTS": "4800"}
        else:
            keys |= {"PRESENT": "0"}
        lines += [f"E:MEMORY_DEVICE_{slot}_{key}={value}" for key, value in keys.items()]
    return "\n".join(lines)


@pytest.fixture
def server(tmp_path: Path) -> Path:
    """A healthy EPYC, whose systemd is too old to name DDR5."""
    cpuinfo = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 17\nmodel name\t: EPYC 9654"
    files = {
        "proc/cpuinfo": cpuinfo + "\nflags\t\t: fpu sse",
        UDEV: udev_slots(12),
        "sys/class/dmi/id/product_name": "Box 1",
        "sys/class/dmi/id/product_serial": "S3CR3T",
        "sys/kernel/mm/transparent_hugepage/enabled": "always [madvise] never",
        f"{CPU}/online": "0",
        f"{CPU}/cpu0/topology/physical_package_id": "0",
        f"{CPU}/cpu0/cpufreq/scaling_governor": "performance",
        f"{CPU}/cpu0/cpufreq/scaling_driver": "acpi-cpufreq",
        # This driver's limit is always under its boost clock.
        f"{CPU}/cpu0/cpufreq/scaling_available_frequencies": "2400000 1900000 1500000 ",
        f"{CPU}/cpu0/cpufreq/scaling_max_freq": "2400000",
        f"{CPU}/cpu0/cpufreq/cpuinfo_max_freq": "3700000",
        f"{EDAC}/mc0/ce_count": "0",
        f"{EDAC}/mc0/ue_count": "0",
    }
    write(tmp_path / "root", files)
    return tmp_path / "root"


def test_a_healthy_server_has_a_bus_rate_and_no_finding(cubeprobe: Cubeprobe, server: Path) -> None:
    diagnosis = diagnose(cubeprobe, server)
    memory = {"channels": 12, "channels_filled": 12, "speed_mts": 4800, "bus_rate": 460.8e9}
    assert diagnosis["memory"] == memory
    assert found(diagnosis) == {}
    assert "S3CR3T" not in str(diagnosis)
    assert diagnosis["not_checked"] == ["thermal throttling", "PCIe links"]
    text = cubeprobe.run("doctor", "--sysroot", str(server))[0]
    assert "No fault found. 4 of 6 areas" in text and "461 GB/s" in text and "Box 1" in text
    assert "Not checked: thermal throttling, PCIe links." in text


@pytest.mark.parametrize(
    "files, finding, severity",
    [
        ({UDEV: udev_slots(8)}, "empty-memory-channels", "warning"),
        ({f"{CPU}/cpu0/cpufreq/scaling_governor": "powersave"}, "power-saving-governor", "warning"),
        (
            {
                f"{CPU}/cpu0/cpufreq/scaling_governor": "powersave",
                f"{CPU}/cpu0/cpufreq/scaling_driver": "amd-pstate-epp",
            },
            "power-saving-governor",
            "note",
        ),
        ({f"{CPU}/cpu0/cpufreq/scaling_max_freq": "1500000"}, "clock-limited", "warning"),
        (
            {
                f"{CPU}/cpu0/cpufreq/scaling_governor": "userspace",
                f"{CPU}/cpu0/cpufreq/scaling_setspeed": "1500000",
            },
            "clock-limited",
            "warning",
        ),
        ({f"{CPU}/cpufreq/boost": "0"}, "boost-disabled", "note"),
        ({"sys/kernel/mm/transparent_hugepage/enabled": "a [never]"}, "no-huge-pages", "warning"),
        (
            {f"{CPU}/cpu0/thermal_throttle/package_throttle_count": "7"},
            "thermal-throttling",
            "warning",
        ),
        ({f"{EDAC}/mc1/ce_count": "3"}, "corrected-memory-errors", "warning"),
        (
            {f"{EDAC}/mc1/ce_count": "5000", "proc/uptime": "63072000.51 1.00"},
            "corrected-memory-errors",
            "warning",
        ),
        (
            {f"{EDAC}/mc1/ce_count": "5000", "proc/uptime": "86400.51 1.00"},
            "corrected-memory-errors",
            "fault",
        ),
        ({"proc/meminfo": "HardwareCorrupted:     8 kB"}, "corrupted-pages", "warning"),
        ({f"{EDAC}/mc1/ue_count": "1"}, "uncorrected-memory-errors", "fault"),
    ],
)
def test_each_bad_setting_or_count_is_named(
    cubeprobe: Cubeprobe, server: Path, files: dict[str, str], finding: str, severity: str
) -> None:
    write(server, files)
    status = 1 if severity == "fault" else 0
    diagnosis = diagnose(cubeprobe, server, status=status)
    assert found(diagnosis) == {finding: severity}
    assert all(diagnosis["findings"][0].values())
    text = cubeprobe.run("doctor", "--sysroot", str(server), status=status)[0]
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "name, limit, is_limited",
    [("Xeon @ 2.20GHz", 2200, False), ("Xeon @ 2.20GHz", 1800, True), ("Ryzen", 2000, False),
     ("Ryzen", 1000, True)],
)
def test_without_boost_a_limit_is_held_to_the_base_clock(
    cubeprobe: Cubeprobe, server: Path, name: str, limit: int, is_limited: bool
) -> None:
    write(server, {"proc/cpuinfo": f"model name\t: {name}", f"{CPU}/cpufreq/boost": "0"})
    policy = {"driver": "intel_cpufreq", "available_frequencies": "", "max_freq": f"{limit}000"}
    write(server / CPU / "cpu0/cpufreq", {f"scaling_{key}": text for key, text in policy.items()})
    assert ("clock-limited" in found(diagnose(cubeprobe, server))) == is_limited


def test_edac_gives_the_channels_where_udev_has_no_slots(
    cubeprobe: Cubeprobe, server: Path
) -> None:
    (server / UDEV).unlink()
    write(server, {f"{EDAC}/mc0/mc_name": "F19h_M10h", f"{EDAC}/mc0/ce_count": "5"})
    for rank in range(20):
        files = {
            "dimm_location": f"csrow {rank % 2} channel {rank // 2} ",
            "dimm_mem_type": "Registered-DDR5",
            "dimm_label": f"mc#0csrow#{rank % 2}channel#{rank // 2}",
            "dimm_ce_count": "5" if rank == 3 else "0",
            "size": "16384",
        }
        write(server / EDAC / f"mc0/rank{rank}", files)
    diagnosis = diagnose(cubeprobe, server)
    assert list(diagnosis["memory"].values()) == [12, 10, None, None]
    assert "5 on mc#0csrow#1channel#1" in diagnosis["findings"][1]["evidence"]


def add_device(root: Path, path: str, kind: str, speed: str = "16 GT/s", lanes: int = 16) -> Path:
    """A device that allows 16 lanes at 16 GT/s, as does the port above it."""
    device = root / "sys/devices/pci0000:00" / path
    write(device, {"current_link_speed": speed, "current_link_width": str(lanes), "class": kind})
    (root / "sys/bus/pci/devices").mkdir(parents=True, exist_ok=True)
    for folder in (device, device.parent):
        write(folder, {"max_link_speed": "16.0 GT/s PCIe", "max_link_width": "16"})
        link = root / "sys/bus/pci/devices" / folder.name
        link.unlink(missing_ok=True)
        link.symlink_to(Path("../../../..") / folder.relative_to(root))
    return device


def link_finding(diagnosis: Json) -> str | None:
    return found(diagnosis).get("degraded-pcie-link")


@pytest.mark.parametrize(
    "kind, current, port, severity",
    [
        ("0x020000", ("16.0 GT/s PCIe", 16), ("32.0 GT/s PCIe", "16"), None),
        ("0x020000", ("8 GT/s", 8), ("8 GT/s", "8"), None),  # The slot is the limit.
        ("0x020000", ("8.0 GT/s PCIe", 16), ("16.0 GT/s PCIe", "16"), "warning"),
        ("0x030200", ("2.5 GT/s PCIe", 16), ("16.0 GT/s PCIe", "16"), None),  # An idle GPU.
        ("0x010802", ("Unknown", 63), ("16.0 GT/s PCIe", "16"), None),
    ],
)
def test_a_link_is_held_to_what_both_ends_allow(
    cubeprobe: Cubeprobe,
    server: Path,
    kind: str,
    current: tuple[str, int],
    port: tuple[str, str],
    severity: str | None,
) -> None:
    device = add_device(server, "0000:00:01.1/0000:41:00.0", kind, *current)
    write(device.parent, {"max_link_speed": port[0], "max_link_width": port[1]})
    assert link_finding(diagnose(cubeprobe, server)) == severity


@pytest.mark.parametrize(
    "lanes, severity", [([8], "note"), ([8, 8], "note"), ([16, 8], "warning"), ([8, 4], "warning")]
)
def test_a_gpus_lanes_are_judged_by_its_twins(
    cubeprobe: Cubeprobe, server: Path, lanes: list[int], severity: str
) -> None:
    for at, count in enumerate(lanes):
        add_device(server, f"0000:00:0{at}.1/0000:4{at}:00.0", "0x030200", lanes=count)
    diagnosis = diagnose(cubeprobe, server)
    assert link_finding(diagnosis) == severity
    assert ("0000:40:00.0" in diagnosis["findings"][0]["evidence"]) == (severity == "note")


@pytest.mark.parametrize(
    "levels, severity", [("0: x1 *\n1: x16", None), ("0: x1\n1: x16 *", "note")]
)
def test_an_idle_amd_card_may_narrow_the_link_of_its_switch(
    cubeprobe: Cubeprobe, server: Path, levels: str, severity: str | None
) -> None:
    switch = "0000:00:01.1/0000:41:00.0"
    add_device(server, switch, "0x060400", lanes=1)
    gpu = add_device(server, f"{switch}/0000:42:00.0/0000:43:00.0", "0x030000")
    write(gpu, {"pp_dpm_pcie": levels})
    assert link_finding(diagnose(cubeprobe, server)) == severity


@pytest.mark.parametrize("port, is_missing", [("0000:00:08.1", False), ("0000:00:01.1", True)])
def test_only_integrated_graphics_account_for_memory_that_the_kernel_lacks(
    cubeprobe: Cubeprobe, server: Path, port: str, is_missing: bool
) -> None:
    write(server, {"sys/devices/system/node/node0/meminfo": f"Node 0 MemTotal: {346 << 20} kB"})
    gpu = add_device(server, f"{port}/0000:41:00.0", "0x030000")
    write(gpu, {"mem_info_vram_total": str(32 << 30)})
    assert ("missing-memory" in found(diagnose(cubeprobe, server))) == is_missing


@pytest.mark.parametrize(
    "file, text",
    [
        ("sys/class/dmi/id/sys_vendor", "QEMU"),
        ("sys/class/dmi/id/sys_vendor", "Amazon EC2"),
        ("sys/hypervisor/type", "xen"),
        (UDEV, udev_slots(1).replace("<OUT OF SPEC>", "RAM")),
        ("proc/cpuinfo", "vendor_id\t: AuthenticAMD\nflags\t\t: fpu hypervisor"),
    ],
)
def test_the_slots_of_a_guest_prove_nothing(
    cubeprobe: Cubeprobe, server: Path, file: str, text: str
) -> None:
    write(server, {UDEV: udev_slots(1), file: text})
    diagnosis = diagnose(cubeprobe, server)
    assert set(diagnosis["memory"].values()) == {None}
    assert found(diagnosis) == {}
    text = cubeprobe.run("doctor", "--sysroot", str(server))[0]
    assert "Little could be checked: a guest" in text and "No fault found" not in text


def test_a_hidden_model_is_named_by_its_family_and_has_a_usual_rate(
    cubeprobe: Cubeprobe, server: Path
) -> None:
    cpuinfo = "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC"
    write(server, {"proc/cpuinfo": cpuinfo})
    text = " ".join(cubeprobe.run("doctor", "--sysroot", str(server))[0].split())
    usual = diagnose(cubeprobe, server)["usual"]["read"]
    assert text.startswith("AMD EPYC (Milan): ")
    assert f"1 Milan core read {usual['low'] / 1e9:.0f} to {usual['high'] / 1e9:.0f} GB/s" in text
    write(server, {"proc/cpuinfo": cpuinfo.replace("25", "99")})
    assert diagnose(cubeprobe, server)["usual"] is None


def test_another_machine_is_not_given_this_ones_family(cubeprobe: Cubeprobe) -> None:
    topology = ("--topology", str(Path(__file__).parent / "two-packages.xml"))
    name = cubeprobe.json("doctor", *topology)["name"]
    assert cubeprobe.run("sweep", "--dry-run", *topology)[0].startswith(f"{name}: ")


def test_a_report_sets_its_read_beside_the_usual(cubeprobe: Cubeprobe, tiny_report: Json) -> None:
    report = varied(tiny_report, 0.001)
    report["devices"][0] |= {"signature": "GenuineIntel-6-85-7", "name": "Xeon"}
    report["results"][0]["exceeds_cache"] = True
    file = save(cubeprobe.home / "r.json", report)
    assert "Others with" in cubeprobe.run("report", file)[0]
    again = cubeprobe.json("report", file)
    assert again["devices"][0]["usual"]["read"]["machines"] > 10


@pytest.mark.parametrize(
    "files, findings",
    [
        ({}, ["missing-memory"]),
        ({"node0/x86/sgx_total_bytes": str(64 << 30)}, []),
    ],
)
def test_what_sgx_holds_is_not_missing(
    cubeprobe: Cubeprobe, server: Path, files: dict[str, str], findings: list[str]
) -> None:
    memory = {"node0/meminfo": f"Node 0 MemTotal: {314 << 20} kB"}
    write(server / "sys/devices/system/node", memory | files)
    assert list(found(diagnose(cubeprobe, server))) == findings


def test_a_node_without_cpus_is_no_unlisted_module(cubeprobe: Cubeprobe, server: Path) -> None:
    for node, (cpus, gibibytes) in enumerate((("0", 377), ("", 128))):
        files = {"cpulist": cpus, "meminfo": f"Node {node} MemTotal: {gibibytes << 20} kB"}
        write(server / f"sys/devices/system/node/node{node}", files)
    assert diagnose(cubeprobe, server)["memory"]["bus_rate"] == 460.8e9


def test_what_is_missing_is_unknown(cubeprobe: Cubeprobe) -> None:
    assert "proc, sys or run" in cubeprobe.refusal("doctor", "--sysroot", "nowhere")
    (cubeprobe.home / "empty/sys").mkdir(parents=True)
    assert "no files" in cubeprobe.refusal("doctor", "--sysroot", "empty")
    write(cubeprobe.home, {"empty/proc/cpuinfo": "processor\t: 0"})
    assert set(diagnose(cubeprobe, Path("empty"))["memory"].values()) == {None}
    other = cubeprobe.json("doctor", "--topology", str(Path(__file__).parent / "two-packages.xml"))
    assert other["platform"]["packages"] == 2 and other["platform"]["hypervisor"] is None
