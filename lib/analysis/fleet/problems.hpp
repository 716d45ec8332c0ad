// The problems found on each host, ranked by severity.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"

namespace cubeprobe::fleet {

class NodeProblems {
 public:
  // `weight` ranks problems with the same health: higher is worse.
  void add(const std::string& host, Health health, std::string reason, double weight = 0);
  // Gives each node its health and reasons, and puts the worst first.
  void apply_to(std::vector<NodeVerdict>& nodes) const;

 private:
  struct NodeProblem {
    std::pair<Health, double> severity;
    std::string reason;
  };
  std::map<std::string, std::vector<NodeProblem>> problems_;  // The most severe first.
};

}  // namespace cubeprobe::fleet
