// The contract between a probe and the engine. A probe turns a request into cases. Each case states
// its results, memory layout, workers, dependency and method of measurement.
#pragma once

#include <variant>

#include "lib/measure/budget.hpp"
#include "lib/report/report.hpp"
#include "probes/engine/fixed_points.hpp"
#include "probes/engine/layout.hpp"
#include "probes/engine/timeline.hpp"

namespace cubeprobe::probes {

// What is known of a result before it is measured.
struct ResultSpec {
  std::string name;  // The last part of the result's id.
  Description description;
  std::optional<Bytes> working_set;  // Set if it uses only part of the case's layout.
  bool core_bound = false;           // See Result::core_bound.
  unsigned version = 1;
};

// A further result that comes from the same measurement as a case's own.
struct ExtraResult {
  ResultSpec spec;
  WorkerSet workers;  // Empty if it uses the case's workers.
  std::string unit;   // Empty if it has the case's unit.
};

// The search tries the SearchSpace's worker counts, and with `refine` the counts in between.
struct SweptWorkers {
  bool refine = true;
  // Also measure the further halvings, down to one worker. Unfit for work timed in whole passes.
  bool draws_rise = false;
};
// The first `count` workers of the placement order.
struct FirstWorkers {
  std::size_t count = 1;
};
struct ChosenWorkers {
  WorkerSet set;
  // The result is about these CPUs, their cluster or their node, so the workers must be pinned.
  bool identifies_hardware = false;
};
using WorkerPolicy = std::variant<SweptWorkers, FirstWorkers, ChosenWorkers>;

// The case uses the configuration that the `bandwidth` probe finds for this access.
struct BuildsOn {
  std::string access;
};
// The case's rate is also given as a share of the rate of only reading as much data.
struct ShareOfRead {};
// The engine measures what a case depends on first, whether or not the user asked for it.
using Dependency = std::variant<std::monostate, BuildsOn, ShareOfRead>;

// The results of the sweep so far.
struct Earlier {
  std::span<const Result> results;

  // Null unless the result with this id was measured.
  [[nodiscard]] const Figures* find(const ResultId& id) const;
};

// An Opener allocates and fills a case's memory, which the case keeps until the next one opens.
// Make one with `on_cpu` or `on_gpu`. If it throws an Error, the case fails and the sweep goes on.
class Target;
template <typename Opened>
using Opener = std::function<Opened(Target&, const Earlier&)>;

// An opener throws this to skip its case with Cause::withheld.
struct Withheld : Unavailable {
  using Unavailable::Unavailable;
};

// Makes a Benchmark of a probe's own variants. `describe` gives the Variant of one, and `make` the
// Candidate of one on a number of workers.
template <typename Own, typename Describe, typename Make>
Benchmark benchmark_of(const std::vector<Own>& variants, const Describe& describe,
                       const Make& make) {
  Benchmark benchmark;
  for (const Own& variant : variants) benchmark.variants.push_back(std::invoke(describe, variant));
  benchmark.candidate = [variants, make](Choice choice) {
    return make(choice.workers, variants.at(choice.variant));
  };
  return benchmark;
}

struct OpenedSearch {
  OpenedSearch(Benchmark opened, std::optional<Residency> own_pages = {})
      : benchmark(std::move(opened)), pages(own_pages) {}

  Benchmark benchmark;
  std::optional<Residency> pages;          // Set if the case allocated its own memory.
  std::function<void(Figures&)> complete;  // If set, adds what only the probe has measured.
};

// Ranks variants and worker counts, and then measures the best afresh.
struct Search {
  enum class Variants { several, one, forced_by_user };

  Opener<OpenedSearch> open;
  Variants variants = Variants::several;
  Pace pace = Pace::patient;
};
// Measures given points in turns, as for a curve or a matrix.
struct FixedPoints {
  Opener<PointSet> open;
};
// Runs phases in turns for the request's duration, and gives each one's rate over time.
struct Timeline {
  Opener<OpenedTimeline> open;
};

struct Case {
  ResultSpec result;
  std::string unit;  // A rate, or "s" for the time that one piece of work takes.
  Layout layout;
  WorkerPolicy workers;
  Dependency depends_on;
  // A NoFigure says why the case is skipped.
  std::variant<NoFigure, Search, FixedPoints, Timeline> method;
  std::vector<ExtraResult> extras;  // A Search has none.
  double effort = 1;  // The case's share of the time budget. A streaming access has 1.
  std::vector<std::string> warnings;

  void skip(std::string reason, Cause cause = Cause::not_applicable) {
    method = NoFigure{cause, std::move(reason)};
  }
  [[nodiscard]] const NoFigure* skipped() const { return std::get_if<NoFigure>(&method); }
  // Empty unless `workers` holds ChosenWorkers.
  [[nodiscard]] WorkerSet chosen_workers() const;
  [[nodiscard]] bool identifies_hardware() const;
};

}  // namespace cubeprobe::probes
