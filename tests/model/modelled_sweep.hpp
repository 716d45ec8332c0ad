// Runs the real planner, engine, report and cache on a modelled machine, and says what they should
// have found.
#pragma once

#include "app/lookup.hpp"
#include "model/model_context.hpp"
#include "probes/engine/plan.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {

DeviceReport modelled_device(const TrueHardware& hardware);

class ModelledSweep : Immovable {
 public:
  // `prepare` may change the context before anything runs.
  ModelledSweep(
      const TrueHardware& hardware, const Request& request, std::uint32_t seed,
      const std::function<void(ModelContext&)>& prepare = [](ModelContext&) {});

  // The report, as a user would read it back from its JSON.
  [[nodiscard]] const Report& report() const { return report_; }
  // Both look a result up by its id without "cpu/", and throw if there is none.
  [[nodiscard]] const Result& result(const std::string& name) const;
  [[nodiscard]] Figures figures(const std::string& name) const {
    return present(result(name).figures());
  }
  [[nodiscard]] Bytes largest_footprint() const { return largest_footprint_; }
  // What `get` and `ceiling` see after the sweep has been cached.
  [[nodiscard]] app::Lookup lookup();

 private:
  ScratchFolder cache_;
  app::Settings settings_;
  DeviceReport device_;
  Report report_;
  Bytes largest_footprint_ = 0;
};

// What `cubeprobe sweep` asks for.
inline Request default_request() {
  return {.probes = {"bandwidth", "reduce"}, .accesses = {"read", "write", "copy", "triad"}};
}

// The best that any loop does on any number of workers, when they share this working set equally.
double best_rate(const TrueHardware& hardware, const std::string& access, Bytes working_set);
// The memory rate of a plain loop that gives these CPUs equal parts, and waits for the slowest.
double static_plain_rate(const TrueHardware& hardware, const std::string& access,
                         std::span<const Cpu> cpus);

inline constexpr Bytes beyond_any_cache = 1024 * gib;

}  // namespace cubeprobe::probes
