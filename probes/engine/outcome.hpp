// What the methods share: their instruments, and how a measurement becomes a result. A method sees
// the machine only through Instruments, which tests can simulate.
#pragma once

#include <functional>

#include "lib/measure/disturbance.hpp"
#include "lib/report/report.hpp"
#include "probes/engine/target.hpp"

namespace cubeprobe::probes {

// Called between samples, with the current activity and the fraction of the work that is done.
using Progress = std::function<void(std::string_view activity, double done)>;
// What a soak, unlike a sweep, needs of its caller.
struct SoakControl {
  // Whether the user has asked it to stop. Once true, it stays so.
  std::function<bool()> stop_requested = [] { return false; };
  // Called now and then with the report so far, which counts as cut short.
  std::function<void(Report)> on_interim = [](const Report&) {};
};

struct Outcome {
  std::vector<Result> results;  // The case's main result, and then its extra results.
  Seconds search_time{};
  Seconds measure_time{};
  Seconds spare_time_used{};  // For taking again what was disturbed. It is not part of those two.
  Residency pages;            // Where the case's memory landed.
  std::optional<Caution> caution;
};

struct Instruments {
  Clock clock;
  std::function<Activity()> activity;
  SamplerOptions sampling;
  std::uint32_t seed = 1;
  // Only a timeline runs long enough to need these.
  std::function<std::optional<Caution>()> inspect;
  std::function<bool()> stop_requested;
  std::function<void(Outcome)> on_interim;
  Progress progress;
};

// Judges whether a sampler has had the machine to itself, from now until it is stopped.
class DisturbanceMonitor {
 public:
  DisturbanceMonitor(const Sampler& sampler, const Instruments& instruments, const Plan& plan,
                     const Step& step);

  void stop();
  [[nodiscard]] Disturbance disturbance_of(const Result& result) const;

 private:
  // The wall time excludes any time that the process was suspended, which would dilute a load.
  [[nodiscard]] Activity activity() const;

  const Sampler& sampler_;
  const Instruments& instruments_;
  Exposure exposure_;
  Activity start_;
  WorkerTime worker_time_;
  Activity during_;
  double cpu_share_ = 1;
};

// Runs `phase`, and runs it again while other work disturbed it and the sampler has the time to
// spare. `result` says what other work could reach. Returns the last run's monitor, stopped.
DisturbanceMonitor run_until_quiet(Sampler& sampler, const Instruments& instruments,
                                   const Plan& plan, const Step& step, const Result& result,
                                   const std::function<void()>& phase);

// A step's results before they are measured. Only a skipped step's have a reason, and are final.
std::vector<Result> unmeasured(const Step& step);
// The step's results, each without a figure for this reason.
std::vector<Result> without_figures(const Step& step, const NoFigure& why);
// Also drops the result's warnings, which were about its figure.
void set_no_figure(Result& result, const NoFigure& why);
// Why a case that threw this error has no figure.
NoFigure no_figure_for(const Error& error, const Plan& plan);

// Converts a rate to the result's unit: unchanged, or inverted if the result is a time.
double figure_of(const Result& result, double rate);

// Marks the configuration as unreliable, unless an earlier sweep found it.
void mark_provisional(Figures& figures);

// Adds the disturbance's load and doubts to `figures`, and its warnings to `result`.
void add_disturbance(Result& result, Figures& figures, const Disturbance& disturbance);
// Gives a rate of memory the rate of the plan's bus, if that is known, and warns if it is faster.
void set_against_bus(Result& result, Figures& figures, const Plan& plan, const Case& what);

// Notes where the host had put a guest, and what the result measured in its other placements.
void add_placements(const Result& result, Figures& figures, const Provenance& provenance,
                    std::span<const std::pair<HostPlacement, Estimate>> elsewhere);

// Stores `figures` in `result`, adding the estimate's spread, the disturbance and the warnings.
// `figures` must already have its points and its source.
void add_quality(Result& result, Figures figures, const Estimate& estimate,
                 const Disturbance& disturbance, const Plan& plan, const Step& step);

// Sets the result against the rate that `read` has in the same placement, if it was measured there.
void set_against_read(Result& result, const Figures& read);

}  // namespace cubeprobe::probes
