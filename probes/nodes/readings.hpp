// The results that are read off the `numa` probe's stations.
#pragma once

#include "lib/launch/device.hpp"
#include "probes/nodes/grid.hpp"
#include "probes/survey.hpp"

namespace cubeprobe {

// The stations are the cells, column by column. Gives the matrix, and then each attached node from
// its nearest CPUs. A node whose pages `landed` elsewhere gives no figure.
std::vector<Reading> grid_readings(const NodeGrid& grid, const std::string& unit,
                                   const std::string& variant, std::span<const double> figures,
                                   std::span<const Residency> landed);

// The stations are the clusters. Gives the series, and then each of them.
std::vector<Reading> cluster_readings(std::span<const std::vector<Cpu>> clusters,
                                      std::span<const Cpu> workers, const std::string& variant,
                                      std::span<const double> rates);

}  // namespace cubeprobe
