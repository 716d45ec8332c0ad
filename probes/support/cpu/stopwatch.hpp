// Launches the self-timing kernels of kernels/timed.hpp, and turns their tallies into samples.
#pragma once

#include <functional>

#include "kernels/timed.hpp"
#include "lib/measure/benchmark.hpp"
#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "lib/runtime/launch/launcher.hpp"

namespace cubeprobe::probes {

// The units' total work over their mean time. A unit that is preempted at the deadline finishes
// late, so using the longest time would charge its delay to all the others.
Sample sample_of(std::span<const Tally> tallies, double work_per_element);

class Stopwatch {
 public:
  // Allocates `words` shared words: the first for the units' start time, the rest for the kernel.
  explicit Stopwatch(CpuDevice& device, std::size_t words = 1);

  [[nodiscard]] Buffer& words() const { return *words_; }

  // Runs one unit on each of the workers. `bind_more` adds the kernel's own arguments.
  std::vector<Tally> run(const Kernel& kernel, const WorkerSet& worker_set, Seconds duration,
                         const std::function<void(Launcher&)>& bind_more = {});

 private:
  CpuDevice& device_;
  std::unique_ptr<Buffer> words_;
  std::unique_ptr<Buffer> tallies_;
};

Binding all_words(Buffer& buffer);

}  // namespace cubeprobe::probes
