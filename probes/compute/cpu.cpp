#include <algorithm>

#include "kernels/compute/peak.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "probes/compute/peaks.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cpu/core_meter.hpp"
#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes::compute {
namespace {

std::string name_of(const Chains& chains) {
  return fmt::format("{}/{}c", chains.isa.name, chains.count);
}

std::vector<Chains> searched_chains(ElementType type, const Request& request) {
  const std::vector<Isa> isas = isas_to_search(request);
  std::vector<Chains> found;
  for (const Chains& chains : chains_for(type)) {
    const auto same = [&](const Chains& other) { return name_of(other) == name_of(chains); };
    if (chains.native && std::ranges::count(isas, chains.isa.name, &Isa::name) > 0 &&
        std::ranges::none_of(found, same)) {
      found.push_back(chains);
    }
  }
  return found;
}

class PeakFixture {
 public:
  PeakFixture(CpuContext& context, ElementType type)
      : context_(context), operands_(peak_operands(type)) {}

  Sample sample(const Chains& chains, const WorkerSet& worker_set, Seconds about) {
    // Wide vectors lower the clock of some CPUs, and it takes them a moment to change.
    constexpr Seconds settling = std::chrono::microseconds(700);
    const std::pair setup(chains.loop, worker_set.size());
    if (std::exchange(last_, setup) != setup) run(chains, worker_set, settling);
    const std::vector<Tally> tallies = run(chains, worker_set, about);
    const double operations = chains_operations(chains, operands_);
    meters_[{name_of(chains), worker_set.size()}].record(cpus_of(context_.cpus(), worker_set),
                                                         tallies, operations);
    return sample_of(tallies, operations);
  }

  [[nodiscard]] std::optional<CoreFigures> cores_at(const Point& point) const {
    const auto meter = meters_.find({point.variant, point.workers});
    return meter == meters_.end() ? std::nullopt : meter->second.figures();
  }

  std::vector<Tally> run(const Chains& chains, const WorkerSet& worker_set, Seconds about) {
    std::vector<Tally> tallies = context_.run_chains(chains, operands_, worker_set, about);
    if (std::ranges::max(tallies, {}, &Tally::wrong).wrong > 0) {
      throw WrongResult("{} on {} gave a wrong total", name_of(chains),
                        counted(worker_set.size(), "worker"));
    }
    return tallies;
  }

 private:
  CpuContext& context_;
  ChainOperands operands_;
  std::pair<decltype(Chains::loop), std::size_t> last_;
  std::map<std::pair<std::string, std::size_t>, CoreMeter> meters_;  // By variant and workers.
};

// If `worker_set` is empty, the search sweeps the number of workers.
Case peak_case(const Scope& scope, ElementType type, const WorkerSet& worker_set) {
  const std::vector<Chains> loops = searched_chains(type, scope.request);
  Case what = peak_of(
      type, "Compute: kind0 = one core of the fastest kind, 12c = 12 chains of multiply-adds.");
  what.result.core_bound = true;
  what.workers = SweptWorkers{.refine = false};
  what.effort = 0.6;
  what.method = Search{on_cpu([type, loops, worker_set](CpuContext& context) {
    const auto fixture = std::make_shared<PeakFixture>(context, type);
    Benchmark benchmark;
    // There are so few loops that all are tried: each has its own value of a single trait.
    for (const Chains& chains : loops) {
      benchmark.variants.push_back(
          {name_of(chains), {static_cast<int>(benchmark.variants.size())}});
    }
    benchmark.candidate = [fixture, loops, worker_set](Choice choice) {
      const WorkerSet workers = worker_set.empty() ? first_workers(choice.workers) : worker_set;
      const Chains& chains = loops.at(choice.variant);
      return Candidate{[=](Seconds about) { return fixture->sample(chains, workers, about); },
                       [=] { fixture->run(chains, workers, {}); }};
    };
    OpenedSearch opened(benchmark);
    opened.complete = [fixture](Figures& figures) {
      figures.cores = fixture->cores_at(figures.fastest);
    };
    return opened;
  })};
  if (loops.empty()) {
    what.skip(fmt::format("{} has no native instruction for it that Highway {} can use",
                          scope.request.isa ? "--isa " + scope.request.isa->name : "this CPU",
                          highway_version()));
  }
  return what;
}

Case one_core_case(const Scope& scope, ElementType type, const Cpu& core,
                   bool one_of_several_kinds) {
  const WorkerSet worker_set = positions_of(scope.cpus(), std::array{core.id});
  Case what = peak_case(scope, type, worker_set);
  what.result.name += fmt::format("-kind{}", core.kind);
  what.result.description = {.kind = ResultKind::compute};
  what.workers = ChosenWorkers{worker_set, one_of_several_kinds};
  what.effort = 0.4;
  if (worker_set.empty()) what.skip("it needs a core of that kind");
  return what;
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const auto kinds = group_by(scope.machine.topology.cpus, &Cpu::kind);
  std::vector<Case> cases;
  for (const ElementType type : computed_types) {
    cases.push_back(peak_case(scope, type, {}));
    if (type != ElementType::f32 && type != ElementType::f64) continue;
    for (const std::vector<Cpu>& kind : kinds)
      cases.push_back(one_core_case(scope, type, kind.front(), kinds.size() > 1));
  }
  return cases;
}

}  // namespace cubeprobe::probes::compute
