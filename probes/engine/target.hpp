// What the engine runs a plan on: this machine's CPUs, a GPU, or a modelled machine in the tests.
#pragma once

#include <random>

#include "lib/machine/activity.hpp"
#include "probes/engine/plan.hpp"

namespace cubeprobe::probes {

// Something that the target noticed, which makes the configuration just found unreliable.
struct Caution {
  std::string warning;
  Doubts doubts;  // Those that it casts on the figures too.
};

class Target : Immovable {
 public:
  virtual ~Target() = default;

  // Called once, before any case. Completes `device`, and returns the plan to run, whose arrays may
  // have grown to exceed the measured caches. An Error ends the sweep.
  virtual Plan start(const Plan& plan, DeviceReport& device) = 0;
  // Called before each case opens. An Error fails that case.
  virtual void admit(const Plan& /*plan*/, const Case& /*what*/) {}
  // Called after each case that opened, or after each round of a timeline. An Error ends the sweep
  // or the timeline: the target is no longer the one that was planned for.
  virtual std::optional<Caution> inspect() = 0;

  [[nodiscard]] virtual Seconds now() const { return steady_time(); }
  // The total time spent compiling kernels, which counts towards no budget.
  [[nodiscard]] virtual Seconds compile_time() const { return {}; }
  // Running totals of the other work that could disturb this step.
  [[nodiscard]] virtual Activity activity(const Plan& plan, const Step& step) const = 0;
  // Where a guest's host has put the workers. Nothing if other work kept that from being seen.
  virtual std::optional<HostPlacement> witness_placement() { return std::nullopt; }
  // Where the pages of the open case's memory landed.
  [[nodiscard]] virtual Residency residency() const { return {}; }
  virtual std::uint32_t next_seed() { return std::random_device{}(); }
};

// Wraps `open` as an Opener. `open` takes a `Context&`, and optionally the earlier results.
template <typename Context, typename Open>
auto opener_for(Open open) {
  return [open = std::move(open)](Target& target, const Earlier& earlier) {
    if constexpr (std::invocable<Open, Context&>) {
      return open(dynamic_cast<Context&>(target));
    } else {
      return open(dynamic_cast<Context&>(target), earlier);
    }
  };
}

}  // namespace cubeprobe::probes
