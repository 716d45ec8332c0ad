// A soak's memory, of which it gives up a part when other programs need that.
#pragma once

#include "lib/report/result.hpp"
#include "probes/soak/memory_pressure.hpp"
#include "probes/soak/patterned_memory.hpp"

namespace cubeprobe::probes::soak {

class YieldingMemory {
 public:
  YieldingMemory(CpuDevice& device, Layout layout);

  // False once all is filled, or if memory runs short.
  bool fill(Seconds about);
  Residency finish_filling();
  Sample check(Seconds about) { return memory_.check(about); }
  // Call this between samples. Throws Refused if nearly all the memory has had to go.
  void yield_if_needed();
  // Says how much of the layout was checked from start to end, and how often.
  void add_coverage(Result& result) const;

 private:
  Layout layout_;
  MemoryPressure pressure_;
  PatternedMemory memory_;
  Bytes given_up_ = 0;
  Seconds next_look_{};
};

}  // namespace cubeprobe::probes::soak
