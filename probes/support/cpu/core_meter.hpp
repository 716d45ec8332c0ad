// Keeps each core's rate and clock over the latest samples of a compute kernel.
#pragma once

#include <deque>
#include <map>

#include "kernels/timed.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::probes {

class CoreMeter {
 public:
  // `workers` has the CPU of each tally.
  void record(std::span<const Cpu> workers, std::span<const Tally> tallies,
              double work_per_element);
  // Nothing if no clock could be measured.
  [[nodiscard]] std::optional<CoreFigures> figures() const;

 private:
  struct Recent {
    CpuId cpu = 0;
    std::deque<double> rates;
    std::deque<double> clocks;
  };
  std::map<unsigned, Recent> cores_;
};

}  // namespace cubeprobe::probes
