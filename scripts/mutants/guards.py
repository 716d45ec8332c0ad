"""Each way to get a false figure, the removal of its guard, and the test that must then fail."""

from dataclasses import dataclass

from .edit import Edit


@dataclass(frozen=True)
class Guard:
    trap: str
    removal: Edit
    program: str  # Of the tests, or "pytest".
    test: str  # A part of its name.


ARENA = "probes/arena.cpp"
RIG = "probes/streaming/rig.cpp"
LAYOUT = "probes/layout.cpp"
DISTURBANCE = "lib/measure/disturbance.cpp"
BUSY = "lost CPU time each mean busy"
LIMITS = "lib/topology/limits.cpp"
PLACEMENT = "lib/topology/placement.cpp"
TIER = "tiers[{siblings_seen[cpu.core]++, cpu.kind}]"
UNIT = "unit_tests"

GUARDS = [
    Guard("Untouched pages all map to one",
          Edit(ARENA, "launch(*fill_kernel(fill_pattern), whole, divided(lanes));", ""),
          UNIT, "every access passes its checks in any order"),
    Guard("Cache measured as memory",
          Edit(LAYOUT, "std::max(cache_multiple * caches, least)", "least"),
          UNIT, "each array is at least 256 MiB"),
    Guard("One candidate rereads another's window",
          Edit("probes/stopwatch.cpp", "std::array<std::uint64_t, 1>{}",
               "std::vector<std::uint64_t>(words_->size() / 8)"),
          UNIT, "a sample counts the bytes that the program names"),
    Guard("Dirty lines billed to the next kernel",
          Edit(RIG, "  if (changed) {", "  if (changed && warm_ups_ == 0) {"),
          UNIT, "a change in the kind of stores"),
    Guard("A variant inherits the last one's answer",
          Edit(RIG, "arena_.launch(access_.in_place ?",
               "if (access_.in_place) arena_.launch(access_.in_place ?"),
          UNIT, "a kernel that skips work or gets it wrong"),
    Guard("Work counted but not done",
          Edit(RIG, "fault = audit.fault(tallies))", "fault = audit.fault(tallies); false)"),
          UNIT, "work that is counted but not done"),
    Guard("A rate from the size asked for",
          Edit("probes/stopwatch.cpp", "(tally.elements) *", "(round_up(tally.elements, 999)) *"),
          UNIT, "a sample counts the bytes that the program names"),
    Guard("Remote pages",
          Edit(ARENA, "share_of_worker_.at(worker);", "share_of_worker_.at(worker * 0);"),
          UNIT, "a sample counts the bytes that the program names"),
    Guard("A memory limit ignored",
          Edit(LAYOUT, "machine.limits.memory.value_or(unlimited)", "unlimited"),
          UNIT, "a memory limit caps the footprint"),
    Guard("Sizes in 32 bits",
          Edit(LAYOUT, "static_cast<Bytes>(bytes)", "static_cast<std::uint32_t>(bytes)"),
          UNIT, "a size is the total of the arrays"),
    Guard("A store called non-temporal that isn't",
          Edit("kernels/isa.cpp", "streams_past_cache(target)", "true"),
          UNIT, "only real non-temporal stores are offered"),
    Guard("Fixed shares in place of a common deadline",
          Edit("kernels/stream/lanes.cpp", "    in_time = stint.goes_on();",
               "    in_time = stint.goes_on() || tally.elements < lane.length / 4;"),
          UNIT, "a slow worker stops at the common deadline"),
    Guard("Float sums drift",
          Edit("kernels/reduce/reduction.cpp", "? longest_column : longest_row;",
               "? longest_column << 20U : longest_row << 20U;"),
          UNIT, "the error of a float sum"),
    Guard("The harness steals the core",
          Edit("lib/pool/pool.cpp", "time(idle_poll_time)", "time(Seconds(3600))"),
          "thread_tests", "workers that a launch leaves out go to sleep"),
    Guard("SMT siblings taken first",
          Edit(PLACEMENT, TIER, "tiers[{siblings_seen[cpu.core], cpu.kind}]"),
          UNIT, "takes no sibling before a free core"),
    Guard("Small cores taken first",
          Edit(PLACEMENT, TIER, "tiers[{siblings_seen[cpu.core]++, 0U}]"),
          UNIT, "fast cores come before"),
    Guard("CPU ids taken to be 0 to N-1",
          Edit("lib/topology/discover.cpp", "binary_search(mask, cpu.id);",
               "binary_search(mask, cpu.id) && mask.empty();"),
          "pytest", "keeps_to_the_affinity_mask"),
    Guard("A CPU quota ignored",
          Edit("lib/topology/machine.cpp", "if (!machine.limits.quota) return usable;",
               "if (!machine.limits.quota || usable > 0) return usable;"),
          UNIT, "the full launch is capped by the quota"),
    Guard("Huge pages taken for granted",
          Edit("lib/devices/cpu/host_buffer.cpp", "static_cast<double>(*huge) /",
               "static_cast<double>(*resident) /"),
          "pytest", "got_no_huge_pages"),
    Guard("It never converges",
          Edit("lib/measure/measurement.cpp", "<= time.most &&", "<= time.most * 100 &&"),
          UNIT, "a restless one uses up its time"),
    Guard("Another process is running",
          Edit(DISTURBANCE, "during.others >", "during.others * 0 >"), UNIT, BUSY),
    Guard("The hypervisor steals time",
          Edit(DISTURBANCE, "during.stolen >", "during.stolen * 0 >"), UNIT, BUSY),
    Guard("The workers are kept off their CPUs",
          Edit(DISTURBANCE, "cpu_share < least_cpu_share", "cpu_share < 0"), UNIT, BUSY),
    Guard("Throttling not reported as that",
          Edit(DISTURBANCE, "during.throttled_periods > 0", "false"), UNIT, BUSY),
    Guard("A quiet search hides a load",
          Edit("probes/calibrate.cpp", "; late.busy)", "; false)"),
          UNIT, "a quiet search doesn't hide"),
    Guard("A CPU taken from its worker",
          Edit("probes/engine.cpp", "bench.pools().pool().require_pins();", ""),
          "pytest", "taken_out_of_the_mask"),
    Guard("A parent cgroup's limit ignored",
          Edit(LIMITS, "folders.push_back(folders.back() / step);", "folders.back() /= step;"),
          UNIT, "in cgroup v2 the tightest limit"),
    Guard("cgroup v1 ignored",
          Edit(LIMITS, '(type != "cgroup" ||', "(true ||"), UNIT, "in cgroup v1 each controller"),
    Guard("Arrays under 256 MiB",
          Edit(LAYOUT, "least_array_bytes = 256 * mib", "least_array_bytes = mib"),
          UNIT, "each array is at least 256 MiB"),
    Guard("Capped arrays offered as memory",
          Edit(LAYOUT, "std::ranges::all_of(shares, &Share::exceeds_cache);", "true;"),
          UNIT, "a memory limit caps the footprint"),
    Guard("Memory that isn't free is used",
          Edit("probes/plan.cpp", "void require_free_memory(const Plan& plan) {",
               "void require_free_memory(const Plan& plan) { return;"),
          UNIT, "installed but not free"),
    Guard("Exit 0 after a failed verification",
          Edit("app/sweep.cpp", "exit_code_of(report));", "ExitCode::ok);"),
          "pytest", "a_wrong_result_exits_1"),
    Guard("A stopped process",
          Edit("lib/measure/sampler.cpp", "resumptions() == before", "resumptions() >= before"),
          UNIT, "the process was stopped"),
    Guard("A missing figure passes the gate",
          Edit("lib/gate/judge.cpp", "if (now.size() < runs)", "if (now.size() > runs)"),
          UNIT, "has no figures now is a regression"),
    Guard("Noise within a run taken for noise between runs",
          Edit("lib/gate/noise.cpp", "const double scale = std::sqrt(",
               "const double scale = 0.1 * std::sqrt("),
          UNIT, "unchanged hardware passes"),
]
