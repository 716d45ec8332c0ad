#include "probes/core_to_core.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/latency/volley.hpp"
#include "lib/core/error.hpp"
#include "probes/stopwatch.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

constexpr std::size_t most_paired = 32;
// A line's address decides which slice of the last-level cache it travels by. Every pair takes
// these in turn.
constexpr std::uint64_t passed_lines = 64;

struct Court {
  explicit Court(CpuDevice& device)
      : stopwatch(device),
        lines(device.allocate(passed_lines * false_sharing_bytes, std::nullopt)) {}

  // Its work is passes in either direction.
  Sample play(const Crew& pair, std::uint64_t line, Seconds about) {
    const std::uint64_t word = line % passed_lines * false_sharing_bytes / sizeof(std::uint64_t);
    const std::vector<Tally> tallies = stopwatch.run(*kernel, pair, about, [&](Launcher& launcher) {
      launcher.output(array_of<std::uint64_t>(*lines, word, 1));
    });
    if (tallies[0].wrong + tallies[1].wrong > 0 || tallies[0].elements != tallies[1].elements) {
      throw WrongResult("a line that two CPUs passed {} times arrived with a wrong number",
                        tallies[0].elements);
    }
    return sample_of(std::span(tallies).first(1), 2);
  }

  Stopwatch stopwatch;
  std::unique_ptr<Buffer> lines;
  std::unique_ptr<Kernel> kernel = volley_kernel();
};

Survey open_pairs(Workbench& bench, const Crew& crew, bool sampled) {
  // Neighbours in the machine are neighbours in the matrix.
  const std::span<const Cpu> cpus = bench.device().cpus();
  Crew shown = crew;
  std::ranges::sort(shown, {}, [&](std::size_t at) {
    return std::tuple(cpus[at].package, cpus[at].cluster, cpus[at].core, cpus[at].id);
  });
  const auto court = std::make_shared<Court>(bench.device());
  Survey survey;
  for (std::size_t row = 0; row < shown.size(); ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      const Crew pair{std::min(shown[row], shown[column]), std::max(shown[row], shown[column])};
      const auto run = [court, pair, turn = std::uint64_t{0}](Seconds about) mutable {
        court->play(pair, turn, Pool::idle_poll_time);  // The last pair is then asleep.
        return court->play(pair, turn++, about);
      };
      survey.stations.push_back({1, {run, [court, pair] { court->play(pair, 0, {}); }}});
    }
  }
  survey.read = [crew, sampled,
                 ids = cpu_ids(cpus_of(cpus, shown))](std::span<const double> times) {
    Matrix matrix{{"CPU", ids}, {"CPU", ids}, "s", sampled};
    matrix.values.assign(ids.size(), std::vector<std::optional<double>>(ids.size()));
    for (std::size_t row = 0, station = 0; row < ids.size(); ++row) {
      for (std::size_t column = 0; column < row; ++column) {
        matrix.values[row][column] = matrix.values[column][row] = times[station++];
      }
    }
    return std::vector<Reading>{{every_station(times), crew, "load-store", {.matrix = matrix}}};
  };
  return survey;
}

}  // namespace

Crew paired_workers(std::span<const Cpu> cpus) {
  std::vector<CpuId> chosen;
  const auto take = [&](std::span<const Cpu> group, std::size_t count) {
    for (const Cpu& cpu : group.first(std::min(count, group.size()))) {
      if (chosen.size() < most_paired && std::ranges::count(chosen, cpu.id) == 0) {
        chosen.push_back(cpu.id);
      }
    }
  };
  // SMT siblings, each kind of core, neighbours in one cluster, and then as far apart as can be.
  take(group_by(cpus, &Cpu::core).front(), 2);
  for (const std::vector<Cpu>& kind : group_by(cpus, &Cpu::kind)) take(kind, 2);
  take(group_by(cpus, &Cpu::cluster).front(), 2);
  for (const std::vector<Cpu>& cluster : group_by(cpus, &Cpu::cluster)) take(cluster, 1);
  take(cpus, cpus.size());
  return crew_of(cpus, chosen);
}

std::vector<Case> core_to_core_cases(const Scope& scope) {
  Case what{.name = "latency", .unit = "s", .by_place = true};
  if (scope.workers < 2) {
    what.skip_reason = "it needs two CPUs";
    return {what};
  }
  what.crew = paired_workers(scope.cpus());
  const std::size_t count = what.crew.size();
  const bool sampled = count < scope.machine.topology.cpus.size();
  if (count < scope.workers) {
    what.warnings.push_back(fmt::format("The pairs are a sample: those among {} of the {} CPUs.",
                                        count, scope.workers));
  }
  what.effort = std::max(0.3, static_cast<double>(count * count) / 400);
  what.survey = [crew = what.crew, sampled](Workbench& bench) {
    return open_pairs(bench, crew, sampled);
  };
  return {what};
}

}  // namespace cubeprobe
