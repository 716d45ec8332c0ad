// What a probe gives the engine for a soak: kinds of work that take turns for a given time, and
// sensors. A round runs each phase once, and then reads each sensor.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/measure/benchmark.hpp"
#include "lib/report/result.hpp"
#include "lib/runtime/launch/device.hpp"

namespace cubeprobe::probes {

// One kind of work. An Error from `run` or `end_round` fails its result, and ends the timeline.
struct Phase {
  std::string variant;
  std::function<Sample(Seconds about)> run;
  std::function<void()> end_round = [] {};
  // Adds what only the probe knows. The result has no figures if the phase never ran.
  std::function<void(Result&)> complete = [](Result&) {};
};

struct Sensor {
  std::function<std::optional<double>()> read;
  std::string why_missing;  // The reason for skipping its result, if it never gave a value.
};

// The case's results are those of the phases, and then those of the sensors.
struct OpenedTimeline {
  // Fills some more of the memory, and returns whether any is left. That may take minutes, so the
  // engine does it in steps, and may give up before the end.
  std::function<bool(Seconds about)> fill = [](Seconds) { return false; };
  // Called once, before the first round. Returns where the filled pages landed.
  std::function<Residency()> finish_filling = [] { return Residency{}; };
  // Upkeep that no sample includes. An Error from it fails the phase that is running.
  std::function<void()> between_samples = [] {};
  std::vector<Phase> phases;
  std::vector<Sensor> sensors;
};

}  // namespace cubeprobe::probes
