// Gets pages onto the NUMA nodes that they are meant for, and finds out where they landed. The
// user's memory policy always comes first. Linux only.
#pragma once

#include <optional>
#include <span>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Directs an untouched range to `node`. False if the user's policy sends its pages elsewhere.
bool place_on_node(std::span<std::byte> range, NodeId node);

// Drops enough page cache on the workers' nodes that a buffer's pages won't spill to other nodes.
// The buffer is bound to no node, and the workers are about to touch it in equal parts.
void make_room_near(std::span<const Cpu> workers, Bytes bytes);

// The share of the range's pages that are on other nodes. Nothing if the kernel won't say.
std::optional<double> share_off_node(std::span<std::byte> range, NodeId node);

}  // namespace cubeprobe
