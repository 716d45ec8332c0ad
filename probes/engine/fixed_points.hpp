// What a probe gives the engine when there is nothing to search: fixed points that are measured
// together, and the results that are read off them.
#pragma once

#include <numeric>

#include "lib/machine/worker_set.hpp"
#include "lib/measure/benchmark.hpp"
#include "lib/report/charts.hpp"
#include "lib/report/result.hpp"
#include "lib/runtime/launch/device.hpp"

namespace cubeprobe::probes {

struct FixedPoint {
  std::size_t workers = 1;
  Candidate candidate;
};

// One result, read from a PointSet. Its value is the geometric mean over its points.
struct Reading {
  std::vector<std::size_t> points;
  WorkerSet worker_set;
  std::string variant;
  Charts charts;
  std::vector<std::string> warnings;
  std::optional<NoFigure> no_figure;  // If set, the rest is not used.
  std::optional<Residency> pages;     // Set if the reading has memory that the others don't use.
};

inline std::vector<std::size_t> every_point(std::span<const double> figures) {
  std::vector<std::size_t> points(figures.size());
  std::iota(points.begin(), points.end(), 0);
  return points;
}

struct PointSet {
  std::vector<FixedPoint> points;
  // Turns the points' figures, in the case's unit, into readings: the case's main result first, and
  // then one for each extra result.
  std::function<std::vector<Reading>(std::span<const double> figures)> read;
  // Set if the points bound other programs. Each then gets a peak, and its figure is the mean of
  // its faster samples and not the median, since another guest on an SMT sibling takes part of the
  // caches unseen.
  bool is_bound = false;
  std::optional<Residency> pages;  // Where any private memory landed, if it should be local.
  // Given a first figure for each point so far, returns points to add if there is time for them.
  std::function<std::vector<FixedPoint>(std::span<const double> figures)> refine;
};

}  // namespace cubeprobe::probes
