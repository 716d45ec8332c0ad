// The devices that the tests run on.
#pragma once

#include "lib/runtime/devices/gpus.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {

// Gives every CUDA and OpenCL device to `test`, opened. With none the test is skipped, or fails if
// CUBEPROBE_NEEDS_DEVICE is set.
template <typename Test>
void on_every_gpu(Test test) {
  std::string troubles;
  bool found = false;
  for (const std::string_view name : backend_names) {
    const Backend& backend = backend_named(name);
    troubles += backend.trouble + "; ";
    for (const GpuFacts& facts : backend.gpus) {
      CAPTURE(facts.id(), facts.name);
      test(open_gpu(facts));
      found = true;
    }
  }
  if (found) return;
  CAPTURE(troubles);
  REQUIRE(!environment("CUBEPROBE_NEEDS_DEVICE"));
  SKIP("there is no device: " + troubles);
}

}  // namespace cubeprobe::probes
