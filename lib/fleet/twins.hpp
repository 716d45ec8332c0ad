// Sorts nodes into sets of twins.
#pragma once

#include "lib/fleet/node.hpp"

namespace cubeprobe {

using Nodes = std::vector<const Node*>;

struct Twins {
  const Node* usual = nullptr;  // It has the hardware that most of them have.
  Nodes whole;                  // Those that have it.
  Nodes lacking;                // Those with less.
};

// The largest first. A node with less than the usual hardware of its kind stays with that kind,
// since it may have lost some. Nodes with more are twins of each other.
std::vector<Twins> find_twins(const Nodes& nodes);

}  // namespace cubeprobe
