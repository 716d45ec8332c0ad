// What the user asked to have measured.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/isa.hpp"
#include "kernels/reduce/blueprint.hpp"
#include "kernels/reduce/problem.hpp"
#include "lib/machine/gpu_facts.hpp"

namespace cubeprobe::probes {

// Every combination of the four lists is a case.
struct Reductions {
  std::vector<ReduceOp> ops{ReduceOp::sum};
  std::vector<ElementType> types{ElementType::f32};
  std::vector<Dims> shapes;   // If empty, one axis as large as a streaming array.
  std::vector<int> axes{-1};  // A negative axis counts from the end.
  std::optional<Routine> routine;
  Forced forced;
};

// The memory that is installed, as the user or the firmware says.
struct MemorySpec {
  std::string name;
  double rate = 0;  // The theoretical rate of all its channels, in B/s.
};

struct Request {
  std::vector<std::string> probes;
  std::vector<std::string> accesses;
  std::optional<Seconds> budget;
  std::optional<std::vector<std::size_t>> workers;  // An empty list stands for the full launch.
  std::optional<Bytes> size;
  std::optional<Isa> isa;
  Reductions reductions;
  std::optional<MemorySpec> memory_spec;
  // The workers' total cache size, if measurement or an earlier sweep has established it.
  std::optional<Bytes> cache_bytes;
  std::vector<GpuFacts> gpus;  // All that the sweep measures, for the cases that use several.
  // A longer plan is shortened to this. Unlike a budget, it skips nothing.
  std::optional<Seconds> time_limit;
  // If set, the request is for a soak of this length. It ignores `probes` and both limits on time.
  std::optional<Seconds> duration;

  // Whether the user fixed any choice, so that the results don't compare with cached calibrations.
  [[nodiscard]] bool forces_anything() const {
    return workers || size || isa || reductions.routine;
  }
};

// Whether the probe of this name measures the accesses that the request lists.
inline bool takes_accesses(std::string_view probe) {
  return probe == "bandwidth" || probe == "curve";
}

}  // namespace cubeprobe::probes
