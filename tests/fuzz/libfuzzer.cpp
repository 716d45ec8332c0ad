// libFuzzer's entry points. FUZZ_TARGET names the target, whose seeds are saved into the working
// folder; without it, the targets are listed.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>

#include "fuzz/targets.hpp"
#include "lib/base/files.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace {

const cubeprobe::FuzzTarget& chosen_target() {
  using namespace cubeprobe;
  const auto found =
      std::ranges::find(fuzz_targets(), environment("FUZZ_TARGET"), &FuzzTarget::name);
  if (found == fuzz_targets().end()) {
    for (const FuzzTarget& each : fuzz_targets()) fmt::print("{}\n", each.name);
    std::exit(environment("FUZZ_TARGET") ? 2 : 0);  // NOLINT(concurrency-mt-unsafe): one thread.
  }
  for (const std::string& seed : found->seeds) write_atomically(stable_hash(seed), seed);
  return *found;
}

const cubeprobe::FuzzTarget* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  target = &chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
