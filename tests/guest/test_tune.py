"""`tune` and `run` really give a program the CPUs and the memory policy that they report."""

import pytest

from guest import Guest, in_group

# The program reads what the kernel gave it, and prints twice the rate for what it wants.
PROGRAM = """cat >program <<'END'
cpus=$(sed -n 's/Cpus_allowed_list:.//p' /proc/self/status)
policy=$(awk '/ stack/ {print $2}' /proc/self/numa_maps)
[ "$OMP_NUM_THREADS $cpus $policy" = "$1" ] && echo rate 20 || echo rate 10
END
"""


@pytest.mark.parametrize("wanted, best", [
    ("2 0,2 default", {"threads": 2, "cpus": [0, 2], "layout": "spread"}),
    ("2 0-1 default", {"threads": 2, "cpus": [0, 1], "layout": "siblings"}),
    ("2 0,2 interleave:0-1", {"threads": 2, "cpus": [0, 2], "interleave": [0, 1]}),
])
def test_the_best_placement_is_found_and_applied(
    guest: Guest, wanted: str, best: dict[str, object]
) -> None:
    command = f"sh program '{wanted}'"
    tuning = guest.json(f"{PROGRAM}cubeprobe tune --json --rate-from 'rate (.*)' -- {command}")
    assert best.items() <= tuning["best"].items() and tuning["gain"] == pytest.approx(1)
    for start in ("cubeprobe run --", tuning["prefix"]):
        assert guest.run(f"{PROGRAM}{start} {command}")[0] == "rate 20\n"


def test_under_a_quota_only_the_threads_are_chosen(guest: Guest) -> None:
    tune = "cubeprobe tune --json --rate-from 'rate (.*)' -- sh program '1 0-3 default'"
    tuning = guest.json(in_group({"cpu.max": "200000 100000"}) + PROGRAM + tune)
    assert tuning["best"]["threads"] == 1
    assert all(sorted(each["cpus"]) == [0, 1, 2, 3] for each in tuning["tried"])
