"""Workers run on the CPUs that the kernel really gives, and lost ones are noticed."""

from guest import Guest, Json, in_group

TINY = "cubeprobe sweep -q --json --access read --size 4MiB --time-limit 200ms"
TOPOLOGY = "cubeprobe topology --json"
CPU_FOLDER = "/sys/devices/system/cpu"


def groups(topology: Json, kind: str) -> list[list[int]]:
    return [sorted(group["cpus"]) for group in topology[kind]]


def in_own_mounts(script: str) -> str:
    return f"unshare -m sh -ec '{script}'"


def test_workers_take_each_node_before_an_smt_sibling(guest: Guest) -> None:
    topology = guest.json(TOPOLOGY)
    assert groups(topology, "cores") == groups(topology, "numa_nodes") == [[0, 1], [2, 3]]
    assert topology["placement_order"] == [0, 2, 1, 3]


def test_a_cpu_quota_caps_the_workers(guest: Guest) -> None:
    report = guest.json(in_group({"cpu.max": "250000 100000"}) + TINY)
    assert report["devices"][0]["limits"]["cpu_quota"] == 2.5
    assert max(shape["workers"] for shape in report["results"][0]["shapes"]) == 2


def test_a_neighbour_that_uses_up_the_quota_is_no_regression(guest: Guest) -> None:
    guest.run(f"""{in_group({"cpu.max": "70000 100000"})}
        {TINY} >base.json
        (while :; do :; done) &
        trap "kill $!" EXIT
        cubeprobe check -q --baseline base.json --floor cpu/bandwidth/read=1TB/s --output v.json
    """, status=3)
    assert "quota" in guest.json("cat v.json")["summary"]


def test_an_offline_cpu_is_left_out_and_is_lost_hardware(guest: Guest) -> None:
    guest.run(f"{TINY} >base.json; echo 0 >{CPU_FOLDER}/cpu1/online")
    report = guest.json(TINY)
    assert sorted(report["devices"][0]["topology"]["placement_order"]) == [0, 2, 3]
    assert report["results"][0]["status"] == "ok"
    assert "3 usable CPUs" in guest.run("cubeprobe check --baseline base.json", status=1)[0]


def test_a_cpu_that_goes_offline_during_a_sweep_is_an_error(guest: Guest) -> None:
    errors = guest.run(f"""
        cubeprobe sweep -v --access read --size 4MiB --workers 4 --budget 20s 2>log &
        until grep -qs filled log; do kill -0 $!; usleep 100000; done
        echo 0 >{CPU_FOLDER}/cpu3/online
        trap 'cat log >&2' EXIT
        wait $!
    """, status=5)[1]
    assert "was taken from" in errors


def test_a_false_list_of_online_cpus_changes_nothing(guest: Guest) -> None:
    lie = f"echo 0 >online; mount --bind online {CPU_FOLDER}/online"
    for mask in ("0-3", "3"):
        command = f"taskset -c {mask} {TOPOLOGY}"
        assert guest.json(in_own_mounts(f"{lie}; {command}")) == guest.json(command)


def test_hidden_topology_folders_cost_no_core_and_no_node(guest: Guest) -> None:
    hide = f"for each in {CPU_FOLDER}/cpu?/topology; do mount -t tmpfs none $each; done"
    hidden, whole = guest.json(in_own_mounts(f"{hide}; {TOPOLOGY}")), guest.json(TOPOLOGY)
    for key in ("model", "memory_bytes", "numa_nodes", "placement_order"):
        assert hidden[key] == whole[key]


def test_every_probe_finishes_on_a_short_budget(guest: Guest) -> None:
    report = guest.json("cubeprobe sweep -q --json --config full --time-limit 1s --size 48MiB")
    statuses = {result["id"]: result["status"] for result in report["results"]}
    assert "failed" not in statuses.values()
    assert statuses["cpu/numa/node1-bandwidth"] == "ok"
    assert "cpu/launch/barrier-naive" in statuses
