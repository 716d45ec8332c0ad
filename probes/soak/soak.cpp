#include "probes/soak/soak.hpp"

#include "kernels/compute/peak.hpp"
#include "lib/base/error.hpp"
#include "lib/machine/read_platform.hpp"
#include "probes/soak/patterned_memory.hpp"
#include "probes/soak/record.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::probes::soak {
namespace {

// The longest that the workers run between two looks at the time and for Ctrl-C.
constexpr Seconds longest_slice = std::chrono::milliseconds(200);

// The widest vectors draw the most power.
Chains heaviest_chains(const std::optional<Isa>& isa) {
  for (const Chains& chains : chains_for(ElementType::f32)) {
    if (!isa || chains.isa.name == isa->name) return chains;
  }
  throw Unavailable("this build has no compute loop for that --isa");
}

class Soak {
 public:
  Soak(const SoakPlan& plan, HostContext& context, const Progress& progress,
       const std::function<bool()>& stop_requested)
      : plan_(plan),
        context_(context),
        progress_(progress),
        stop_requested_(stop_requested),
        memory_(context.device(), plan.buffers) {}

  Record run() {
    // A guest can take seconds to touch a GiB, and most of the time is for checking it.
    const Seconds fill_time = plan_.duration / 3;
    while (memory_.fill(std::min(longest_slice, fill_time)) && elapsed() < fill_time && !is_over())
      show("filling " + format_size(plan_.footprint()));
    memory_.finish_filling();
    record_.pages = memory_.residency();
    try {
      while (run_round() && !is_over()) context_.inspect();
    } catch (const Unavailable& error) {
      record_.lost_workers = error.what();
    }
    record_.compute_variant = fmt::format("{}/{}c", chains_.isa.name, chains_.count);
    record_.footprint = memory_.footprint();
    record_.passes = memory_.passes();
    record_.elapsed = elapsed();
    return record_;
  }

 private:
  [[nodiscard]] Seconds elapsed() const { return steady_time() - start_; }
  [[nodiscard]] bool is_over() const { return elapsed() >= plan_.duration || stop_requested_(); }
  void show(const std::string& activity) const {
    progress_(activity, std::min(1.0, elapsed() / plan_.duration));
  }
  [[nodiscard]] Activity activity() const {
    return activity_around(plan_.cpus(), context_.counters(plan_.machine.limits));
  }

  // False after a wrong result.
  bool run_round() {
    Timeline clock;
    const bool right =
        run_phase(record_.memory, false, [&](Seconds about) { return memory_.check(about); }) &&
        run_phase(record_.compute, true, [&](Seconds about) { return compute(about, clock); });
    if (!right) return false;
    if (!clock.empty()) record_.clock.add(elapsed(), clock.mean());
    if (const auto celsius = read_cpu_temperature()) record_.temperature.add(elapsed(), *celsius);
    return true;
  }

  bool run_phase(Phase& phase, bool core_bound, const std::function<Sample(Seconds)>& slice) {
    // A long soak has long phases, so that the cores get as hot as a real job would make them.
    const Seconds length = std::clamp(plan_.duration / 200, Seconds(0.02), Seconds(10));
    const Seconds end = elapsed() + length;
    const Activity before = activity();
    Sample total;
    Seconds cpu_time{};
    try {
      do {
        const Sample sample = slice(std::clamp(end - elapsed(), length / 100, longest_slice));
        total.work += sample.work;
        total.elapsed += sample.elapsed;
        cpu_time += sample.cpu_time.value_or(Seconds{});
        show(latest_rates());
      } while (elapsed() < end && !is_over());
    } catch (const WrongResult& error) {
      phase.wrong_result = error.what();
      return false;
    }
    phase.rates.add(elapsed(), rate(total), total.elapsed.count());
    const Disturbance disturbance = judge_disturbance(
        activity() - before, cpu_time / total.elapsed / static_cast<double>(plan_.workers),
        {plan_.machine.topology.installed_cpus, plan_.workers, core_bound});
    ++phase.rounds;
    if (!disturbance.doubts.empty()) {
      ++phase.disturbed_rounds;
      phase.disturbance = disturbance;
    }
    return true;
  }

  Sample compute(Seconds about, Timeline& clock) {
    const ChainOperands operands = peak_operands(ElementType::f32);
    const std::vector<Tally> tallies =
        context_.run_chains(chains_, operands, first_workers(plan_.workers), about);
    for (std::size_t worker = 0; worker < tallies.size(); ++worker) {
      if (tallies[worker].wrong > 0)
        throw WrongResult("CPU {} gave a wrong sum of products", plan_.cpus()[worker].id);
      if (const std::uint64_t hertz = tallies[worker].clock_hz; hertz > 0)
        clock.add({}, static_cast<double>(hertz));
    }
    record_.cores.record(plan_.cpus(), tallies, chains_operations(chains_, operands));
    return sample_of(tallies, chains_operations(chains_, operands));
  }

  [[nodiscard]] std::string latest_rates() const {
    if (record_.compute.rates.empty()) return "checking " + format_size(memory_.footprint());
    return fmt::format("{}, {}", format_rate(record_.memory.rates.latest(), "B/s"),
                       format_rate(record_.compute.rates.latest(), "FLOP/s"));
  }

  const SoakPlan& plan_;
  HostContext& context_;
  const Progress& progress_;
  const std::function<bool()>& stop_requested_;
  Seconds start_ = steady_time();
  Chains chains_ = heaviest_chains(plan_.isa);
  PatternedMemory memory_;
  Record record_;
};

}  // namespace

Report run_soak(const SoakPlan& plan, PoolOptions pool_options, const Progress& progress,
                const std::function<bool()>& stop_requested) {
  return on_workers(plan.machine, plan.workers, pool_options,
                    [&](HostContext& context, DeviceReport cpu) {
                      const Record record = Soak(plan, context, progress, stop_requested).run();
                      cpu.huge_page_share = record.pages.huge_page_share;
                      return Report{.measure_time = record.elapsed,
                                    .devices = {std::move(cpu)},
                                    .results = results_of(record, plan)};
                    });
}

}  // namespace cubeprobe::probes::soak
