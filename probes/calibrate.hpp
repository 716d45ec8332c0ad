// Takes one subject from search to result. It sees the machine only through its arguments, so tests
// run it on simulated ones.
#pragma once

#include <functional>

#include "lib/results/calibration.hpp"
#include "lib/topology/activity.hpp"
#include "probes/plan.hpp"

namespace cubeprobe {

struct Instruments {
  Clock clock;
  std::function<Activity()> activity;
  std::function<void()> after_each_sample = [] {};
  std::uint32_t seed = 1;
};

struct Calibrated {
  Result result;
  Seconds search_time{};
  Seconds measure_time{};
};

// All of a step's result that is known beforehand, which for one that is skipped is all of it.
Result unmeasured(const Step& step);

// Searches for up to `search_time`, unless `cached` says what to measure. A kernel that computes
// something wrong gives a failed result.
Calibrated calibrate(const Plan& plan, const Step& step, Subject subject,
                     const std::optional<CacheEntry>& cached, Seconds search_time,
                     const Instruments& instruments);

}  // namespace cubeprobe
