// What has been found against each host.
#pragma once

#include "lib/fleet/fleet.hpp"

namespace cubeprobe {

class Charges {
 public:
  // Of two with the same health, the one with more `weight` is the worse.
  void add(const std::string& host, Health health, std::string reason, double weight = 0);
  // Gives each node its health and reasons, and puts the worst first.
  void sentence(std::vector<NodeVerdict>& nodes) const;

 private:
  struct Charge {
    std::pair<Health, double> gravity;
    std::string reason;
  };
  std::map<std::string, std::vector<Charge>> charges_;  // The gravest first.
};

}  // namespace cubeprobe
