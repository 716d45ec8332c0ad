"""Pages land where they should, and a sweep that doesn't fit is refused and never killed."""

import re

import pytest

from guest import Guest, Json, in_group

READ = "cubeprobe sweep -q --json --access read --time-limit 200ms"

# Reading an empty RAM disk fills the page cache, which lasts while the disk is held open.
FILL_NODE_1_WITH_CACHE = """
[ -e /dev/ram0 ] || insmod /brd.ko rd_nr=1 rd_size=4194304
sleep 1000 </dev/ram0 &
numactl --membind=1 dd if=/dev/ram0 of=/dev/null bs=4M count=260
"""
# The guest's files are in memory, so these pages can't be dropped. By default they may take half
# of it, which is too little if the initial disk was unpacked on node 0.
FILL_NODE_1_FOR_GOOD = """
mount -o remount,size=2G /
free=$(awk '/MemFree/ {print $4}' /sys/devices/system/node/node1/meminfo)
numactl --membind=1 fallocate -l $((free - 200 * 1024))K ballast
"""


def result(report: Json, name: str) -> Json:
    found: Json = next(each for each in report["results"] if each["id"] == f"cpu/{name}")
    return found


def mebibytes_by_node(guest: Guest, start: str, mebibytes: int) -> dict[int, int]:
    """Where the large buffers of a running sweep are, once it has filled them."""
    maps = guest.run(f"""
        {start} cubeprobe sweep -v --access read --size {mebibytes}MiB --budget 1000s 2>log &
        until grep -qs filled log; do kill -0 $!; usleep 100000; done
        cat /proc/$!/numa_maps
        kill $!
    """)[0]
    pages: dict[int, int] = {}
    for line in maps.splitlines():
        touched = re.search(r" anon=(\d+)", line)
        if touched and int(touched[1]) >= 4096:
            for node, count in re.findall(r" N(\d+)=(\d+)", line):
                pages[int(node)] = pages.get(int(node), 0) + int(count)
    return {node: count // 256 for node, count in pages.items()}


@pytest.mark.parametrize(
    "policy, expected",
    [
        ("", {0: 32, 1: 32}),
        ("numactl --cpunodebind=0 --membind=1", {1: 64}),
        ("numactl --preferred=0", {0: 64}),
        ("numactl --cpunodebind=0 --interleave=all", {0: 32, 1: 32}),
    ],
)
def test_pages_follow_the_users_policy(guest: Guest, policy: str, expected: dict[int, int]) -> None:
    assert mebibytes_by_node(guest, policy, 64) == pytest.approx(expected, abs=4)


def test_a_policy_is_recorded_and_is_another_workload(guest: Guest) -> None:
    sweep = "cubeprobe sweep -q --json --access read --time-limit 200ms --size 16MiB"
    plain = guest.json(f"numactl --cpunodebind=0 {sweep} | tee plain.json")["devices"][0]
    bound = guest.json(f"numactl --cpunodebind=0 --membind=1 {sweep}")
    device = bound["devices"][0]
    assert plain["limits"]["memory_policy"] is None
    assert device["limits"]["memory_policy"] == {"mode": "bind", "nodes": [1]}
    assert device["fingerprint"] != plain["fingerprint"]
    assert "bind on node 1" in " ".join(result(bound, "bandwidth/read")["warnings"])
    check = "numactl --cpunodebind=0 --membind=1 cubeprobe check --baseline plain.json"
    assert "memory policy" in guest.run(check, status=4)[0]


def test_a_cpuset_whose_memory_is_all_remote_is_reported(guest: Guest) -> None:
    job = in_group({"cpuset.cpus": "0", "cpuset.mems": "1"})
    report = guest.json(f"{job} {READ} --size 16MiB")
    assert "remote for all workers" in " ".join(result(report, "bandwidth/read")["warnings"])
    assert "all memory remote" in " ".join(guest.run(f"{job} cubeprobe topology")[0].split())


def test_page_cache_makes_way_so_that_a_check_measures_the_node(guest: Guest) -> None:
    workload = "--probe bandwidth,numa --access read --size 256MiB --time-limit 500ms"
    # Status 3 means that the host kept the guest busy.
    guest.run(f"cubeprobe baseline -q {workload} --runs 2 --output base.json || [ $? = 3 ]")
    guest.run(FILL_NODE_1_WITH_CACHE)
    unused = guest.run("awk '/MemFree/ {print $4}' /sys/devices/system/node/node1/meminfo")[0]
    assert int(unused) < 100 * 1024
    # An emulated machine's figures vary widely, so the verdict on them is left out of it.
    verdict = guest.json("cubeprobe check -q --json --baseline base.json --threshold 99% || true")
    for finding in verdict["results"]:
        assert not re.search("skipped|missing|not be measured|other nodes", finding["reason"] or "")
    for name in ("bandwidth/read", "numa/node1-bandwidth"):
        measured = result(verdict["reports"][0], name)
        assert measured["status"] == "ok"
        assert measured["measurement"]["remote_share"] <= 0.05
    guest.run(FILL_NODE_1_WITH_CACHE)
    assert mebibytes_by_node(guest, "", 256) == pytest.approx({0: 128, 1: 128}, abs=4)


@pytest.mark.parametrize("start", [in_group({"cpuset.mems": "1"}), "numactl --membind=1", ""],
                         ids=["cpuset", "policy", "unconfined"])
def test_a_full_node_is_refused_by_name(guest: Guest, start: str) -> None:
    guest.run(FILL_NODE_1_FOR_GOOD)
    assert "NUMA node 1" in guest.run(f"{start} {READ} --size 512MiB", status=5)[1]
    assert result(guest.json(f"{start} {READ} --size 32MiB"), "bandwidth/read")["status"] == "ok"


def test_a_memory_limit_caps_the_default_size_and_refuses_a_larger(guest: Guest) -> None:
    job = in_group({"memory.max": "128M"})
    report = guest.json(job + READ)
    assert report["devices"][0]["limits"]["memory_bytes"] == 128 << 20
    assert result(report, "bandwidth/read")["footprint_bytes"] <= 64 << 20
    assert "memory limit of 128 MiB" in guest.run(f"{job} {READ} --size 120MiB", status=5)[1]


def test_a_kernel_without_huge_pages_still_gives_a_result(guest: Guest) -> None:
    guest.run("echo never >/sys/kernel/mm/transparent_hugepage/enabled")
    report = guest.json(f"{READ} --size 16MiB")
    assert report["devices"][0]["pages"]["huge_share"] == 0
    assert result(report, "bandwidth/read")["status"] == "ok"
