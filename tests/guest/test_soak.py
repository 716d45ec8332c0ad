"""A soak counts only what it really tested, and lives to report a lost page."""

from guest import Guest, Json, in_group

# It has filled its memory once it has saved its first figures.
START = """
cubeprobe soak -q --duration {duration} {size} --output s.json >/dev/null &
soak=$!
until [ -e s.json ]; do kill -0 $soak; usleep 100000; done
"""
FINISH = """
status=0
wait $soak || status=$?
cat s.json
exit $status
"""


def warnings_in(report: Json) -> str:
    return " ".join(report["results"][0]["warnings"])


def test_a_soak_makes_room_for_a_job_that_grows(guest: Guest) -> None:
    job = in_group({"memory.max": "256M"})
    # Each step waits until the soak has left enough for it.
    grow = """
    for step in $(seq 20); do
      until [ $(cat /sys/fs/cgroup/job/memory.current) -lt $((246 << 20)) ]; do usleep 50000; done
      fallocate -l 6M ballast$step
    done
    kill $soak
    """
    report = guest.json(job + START.format(duration="60s", size="") + grow + FINISH, status=143)
    assert "other programs needed memory" in warnings_in(report)
    assert report["results"][0]["footprint_bytes"] < 136 << 20
    assert "busy" in report["results"][0]["doubts"]


def test_a_sudden_need_for_memory_kills_the_soak_before_a_larger_service(tidied: Guest) -> None:
    # It holds its buffer while it waits for a pipe that nobody reads.
    service = """
    mkfifo pipe
    sleep 1000 <pipe &
    dd if=/dev/zero of=pipe bs=150M count=1 &
    service=$!
    until [ $(cat /sys/fs/cgroup/job/memory.current) -gt $((150 << 20)) ]; do usleep 50000; done
    """
    # The kernel may kill the service too, if it looks again before the soak's pages are freed.
    burst = """
    kill -STOP $soak
    dmesg -c >/dev/null
    dd if=/dev/zero of=/dev/null bs=70M count=1
    dmesg | grep -m 1 'Killed process' | grep "process $soak " >&2
    wait $soak || [ $? = 137 ]
    kill $service || true
    cat s.json
    """
    start = in_group({"memory.max": "256M"}) + service + START.format(duration="60s", size="")
    assert "cut-short" in tidied.json(start + burst)["results"][0]["doubts"]


def test_memory_that_is_swapped_out_is_not_counted(guest: Guest) -> None:
    guest.run("""
        [ -e /dev/ram0 ] || insmod /brd.ko rd_nr=1 rd_size=4194304
        mkswap /dev/ram0 262144
        swapon /dev/ram0
    """)
    squeeze = """
    echo 80M >/sys/fs/cgroup/job/memory.high
    wait $soak || cat s.json
    """
    start = in_group({}) + START.format(duration="8s", size="--size 128MiB")
    try:
        report = guest.json(start + squeeze)
    finally:
        guest.run("swapoff /dev/ram0")
    assert "swapped out" in str(report["results"])
    assert report["results"][0]["footprint_bytes"] < 80 << 20


def test_time_in_a_frozen_group_is_made_up(guest: Guest) -> None:
    freeze = """
    echo $$ >/sys/fs/cgroup/cgroup.procs
    echo 1 >/sys/fs/cgroup/job/cgroup.freeze
    sleep 5
    echo 0 >/sys/fs/cgroup/job/cgroup.freeze
    wait $soak || [ $? = 3 ]
    cat s.json
    """
    report = guest.json(in_group({}) + START.format(duration="8s", size="--size 16MiB") + freeze)
    assert "was suspended for" in warnings_in(report) and report["seconds"]["measure"] == 8


def test_a_page_with_an_uncorrectable_error_is_a_fault_in_a_saved_report(guest: Guest) -> None:
    # An entry of pagemap has the page's frame in its low 55 bits.
    poison = """
    start=$(awk '/ anon=/ {split($0, words, " anon="); if (words[2] + 0 > 8000) print $1}' \\
      /proc/$soak/numa_maps | head -n 1)
    entry=$(dd if=/proc/$soak/pagemap bs=8 skip=$((0x$start / 4096 + 2000)) count=1 | od -An -td8)
    echo $(((entry & ((1 << 55) - 1)) * 4096)) >/sys/devices/system/memory/hard_offline_page
    """
    start = START.format(duration="60s", size="--size 128MiB")
    report = guest.json(start + poison + FINISH, status=1)
    assert "uncorrectable error" in report["results"][0]["reason"]
    faults = {each["id"] for each in report["findings"] if each["severity"] == "fault"}
    assert faults == {"wrong-result", "corrupted-pages"}
