// The results that are read off the `numa` probe's points.
#pragma once

#include "lib/runtime/launch/device.hpp"
#include "probes/engine/fixed_points.hpp"
#include "probes/numa/grid.hpp"

namespace cubeprobe::probes::numa {

// `figures` holds the cells, column by column. Returns the matrix's reading, and then one for each
// attached node from its nearest CPUs. A node whose pages `landed` elsewhere gives no figure.
std::vector<Reading> grid_readings(const NodeGrid& grid, const std::string& unit,
                                   const std::string& variant, std::span<const double> figures,
                                   std::span<const Residency> landed);

// `rates` has one entry per cluster. Returns the series' reading, and then one for each cluster.
std::vector<Reading> cluster_readings(std::span<const std::vector<Cpu>> clusters,
                                      std::span<const Cpu> workers, const std::string& variant,
                                      std::span<const double> rates);

}  // namespace cubeprobe::probes::numa
