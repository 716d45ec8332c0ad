#include "probes/core_to_core/cpu.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "kernels/latency/ping_pong.hpp"
#include "lib/base/error.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes::core_to_core {
namespace {

constexpr std::size_t most_paired = 32;
// A line's address decides which slice of the last-level cache it travels through, so every pair
// cycles through this many lines.
constexpr std::uint64_t passed_lines = 64;

// Two workers that pass a cache line back and forth. The others spin, since an idle core's clock
// would fall between its turns, and takes far longer than a sample to rise again.
struct WorkerPair {
  std::size_t server = 0;
  std::size_t replier = 0;
  WorkerSet awake;  // The pair, and the workers on other cores.
};

class PingPongFixture {
 public:
  PingPongFixture(CpuDevice& device, const WorkerSet& worker_set)
      : cpus_(device.cpus()), stopwatch_(device) {
    for (const Cpu& cpu : cpus_of(cpus_, worker_set)) {
      std::unique_ptr<Buffer>& lines = lines_[cpu.node];
      if (!lines) lines = device.allocate(passed_lines * false_sharing_bytes, cpu.node);
    }
  }

  // The sample's work counts one-way transfers of the line.
  Sample sample(const WorkerPair& pair, std::uint64_t line, Seconds about) {
    // First run until the workers outside `pair.awake` have fallen asleep.
    if (awake_ != pair.awake) bounce(pair, line, Pool::idle_poll_time);
    return bounce(pair, line, about);
  }

  Sample bounce(const WorkerPair& pair, std::uint64_t line, Seconds about) {
    awake_ = pair.awake;
    const auto unit_of = [&](std::size_t worker) {
      return static_cast<std::size_t>(std::ranges::find(awake_, worker) - awake_.begin());
    };
    // Use the server's own node, since a line from a third node can travel by way of that node.
    Buffer& lines = *lines_.at(cpus_[pair.server].node);
    const std::uint64_t word = line % passed_lines * false_sharing_bytes / sizeof(std::uint64_t);
    const std::vector<Tally> tallies = stopwatch_.run(
        *ping_pong_kernel(unit_of(pair.server), unit_of(pair.replier)), awake_, about,
        [&](Launcher& launcher) { launcher.output(array_of<std::uint64_t>(lines, word, 1)); });
    const Tally& served = tallies[unit_of(pair.server)];
    const Tally& replied = tallies[unit_of(pair.replier)];
    if (served.wrong + replied.wrong > 0 || served.elements != replied.elements) {
      throw WrongResult("a line that two CPUs passed {} times arrived with a wrong number",
                        served.elements);
    }
    Sample sample = sample_of(std::span(&served, 1), 2);
    sample.cpu_time = std::chrono::nanoseconds(served.cpu_ns + replied.cpu_ns);
    return sample;
  }

 private:
  std::span<const Cpu> cpus_;
  Stopwatch stopwatch_;
  std::map<std::optional<NodeId>, std::unique_ptr<Buffer>> lines_;
  WorkerSet awake_;
};

PointSet open_pairs(CpuContext& context, const WorkerSet& worker_set, bool sampled) {
  constexpr Seconds clock_ramp_time = std::chrono::milliseconds(30);
  // Neighbours in the machine are neighbours in the matrix.
  const std::span<const Cpu> cpus = context.cpus();
  WorkerSet shown = worker_set;
  std::ranges::sort(shown, {}, [&](std::size_t at) {
    return std::tuple(cpus[at].package, cpus[at].cluster, cpus[at].core, cpus[at].id);
  });
  const auto fixture = std::make_shared<PingPongFixture>(context.host().device(), worker_set);
  PointSet point_set;
  for (std::size_t row = 0; row < shown.size(); ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      const auto [server, replier] = std::minmax(shown[row], shown[column]);
      const WorkerPair pair{server, replier, awake_beside(cpus, worker_set, server, replier)};
      const auto run = [fixture, pair, turn = std::uint64_t{0}](Seconds about) mutable {
        return fixture->sample(pair, turn++, about);
      };
      const Seconds check_time = point_set.points.empty() ? clock_ramp_time : Seconds{};
      point_set.points.push_back({2, {run, [=] { fixture->bounce(pair, 0, check_time); }}});
    }
  }
  point_set.read = [worker_set, sampled,
                    ids = cpu_ids(cpus_of(cpus, shown))](std::span<const double> times) {
    Matrix matrix{{"CPU", ids}, {"CPU", ids}, "s", sampled};
    matrix.values.assign(ids.size(), std::vector<std::optional<double>>(ids.size()));
    for (std::size_t row = 0, point = 0; row < ids.size(); ++row) {
      for (std::size_t column = 0; column < row; ++column) {
        matrix.values[row][column] = matrix.values[column][row] = times[point++];
      }
    }
    return std::vector<Reading>{{every_point(times), worker_set, "load-store", {.matrix = matrix}}};
  };
  return point_set;
}

}  // namespace

WorkerSet paired_workers(std::span<const Cpu> cpus) {
  std::vector<CpuId> chosen;
  const auto take = [&](std::span<const Cpu> group, std::size_t count) {
    for (const Cpu& cpu : group.first(std::min(count, group.size()))) {
      if (chosen.size() < most_paired && std::ranges::count(chosen, cpu.id) == 0) {
        chosen.push_back(cpu.id);
      }
    }
  };
  // SMT siblings, each kind of core, neighbours in one cluster, and then a CPU of every cluster.
  take(group_by(cpus, &Cpu::core).front(), 2);
  for (const std::vector<Cpu>& kind : group_by(cpus, &Cpu::kind)) take(kind, 2);
  take(group_by(cpus, &Cpu::cluster).front(), 2);
  for (const std::vector<Cpu>& cluster : group_by(cpus, &Cpu::cluster)) take(cluster, 1);
  take(cpus, cpus.size());
  return positions_of(cpus, chosen);
}

WorkerSet awake_beside(std::span<const Cpu> cpus, WorkerSet worker_set, std::size_t one,
                       std::size_t other) {
  std::erase_if(worker_set, [&](std::size_t at) {
    const bool on_their_cores =
        cpus[at].core == cpus[one].core || cpus[at].core == cpus[other].core;
    return on_their_cores && at != one && at != other;
  });
  return worker_set;
}

std::vector<Case> cpu_cases(const Scope& scope) {
  const WorkerSet worker_set = paired_workers(scope.cpus());
  const std::size_t count = worker_set.size();
  const bool sampled = count < scope.machine.topology.cpus.size();
  const Description description{.kind = ResultKind::latency,
                                .subject = Subject::core_pairs,
                                .title = "core-to-core latency",
                                .headline = true};
  Case what{.result = {.name = "latency", .description = description, .version = 2},
            .unit = "s",
            .workers = ChosenWorkers{worker_set, true},
            .method = FixedPoints{on_cpu(
                [=](CpuContext& context) { return open_pairs(context, worker_set, sampled); })},
            .effort = std::max(0.3, static_cast<double>(count * count) / 400)};
  if (count < scope.workers) {
    what.warnings.push_back(fmt::format("The pairs are a sample: those among {} of the {} CPUs.",
                                        count, scope.workers));
  }
  if (count < 2) what.skip("it needs two CPUs");
  return {what};
}

}  // namespace cubeprobe::probes::core_to_core
