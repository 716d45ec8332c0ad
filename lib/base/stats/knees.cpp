#include "lib/base/stats/knees.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cubeprobe::stats {
namespace {

// Fits the log rates with a curve that never rises, and returns its fall from each point to the
// next. The fit removes noise, and the rise at sizes too small to hide a loop's set-up.
std::vector<double> falls_of(std::span<const double> rates) {
  struct Run {
    double sum;
    std::size_t count;
    [[nodiscard]] double mean() const { return sum / static_cast<double>(count); }
  };
  std::vector<Run> runs;
  const auto top = static_cast<std::size_t>(std::ranges::max_element(rates) - rates.begin());
  for (std::size_t at = 0; at < rates.size(); ++at) {
    Run run{std::log(rates[std::max(at, top)]), 1};
    for (; !runs.empty() && runs.back().mean() < run.mean(); runs.pop_back()) {
      run = {run.sum + runs.back().sum, run.count + runs.back().count};
    }
    runs.push_back(run);
  }
  std::vector<double> falls;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    falls.insert(falls.end(), runs[at].count - 1, 0);
    if (at + 1 < runs.size()) falls.push_back(runs[at].mean() - runs[at + 1].mean());
  }
  return falls;
}

// Removes the steepest fall from `falls` and returns it as a knee. The fall extends to either side
// until it flattens out or another begins.
Knee take_steepest(std::span<const double> sizes, std::span<double> falls) {
  const auto steepest = std::ranges::max_element(falls);
  const auto end_of = [&](auto step, const auto& last) {
    for (double gentlest = *steepest;
         step != last && *step > *steepest / 5 && *step <= 2 * gentlest; ++step) {
      gentlest = std::min(gentlest, *step);
    }
    return step;
  };
  const std::span steps(end_of(std::make_reverse_iterator(steepest), falls.rend()).base(),
                        end_of(steepest, falls.end()));
  const double fall = std::accumulate(steps.begin(), steps.end(), 0.0);
  auto at = static_cast<std::size_t>(steps.data() - falls.data());
  double left = fall / 2;
  for (; left > falls[at]; ++at) left -= falls[at];
  const Knee knee{sizes[at] * std::pow(sizes[at + 1] / sizes[at], left / falls[at]), fall};
  std::ranges::fill(steps, 0);
  return knee;
}

}  // namespace

std::vector<Knee> find_knees(std::span<const double> sizes, std::span<const double> rates) {
  // The threshold is low because on some cores L3 streams nearly as fast as L2.
  constexpr double least_fall = 0.08;
  std::vector<double> falls = falls_of(rates);
  std::vector<Knee> knees;
  while (std::ranges::any_of(falls, [](double fall) { return fall > 0; })) {
    const Knee knee = take_steepest(sizes, falls);
    if (knee.fall >= least_fall) knees.push_back(knee);
  }
  std::ranges::sort(knees, {}, &Knee::size);
  return knees;
}

std::vector<std::optional<double>> match_knees(std::span<const Knee> knees,
                                               std::span<const double> expected) {
  // A match scores this, ln(100), less the logarithm of how far the knee is from the expected size.
  // So a steep knee can match a cache 100 times its size, and a shallow one a cache 10 times its
  // size.
  constexpr double worth_of_a_match = 4.6;
  struct Matching {
    double worth = 0;
    std::vector<std::optional<double>> sizes;
  };
  // best[n] is the best matching of the knees so far to the first n expected sizes.
  std::vector<Matching> best(expected.size() + 1,
                             {0, std::vector<std::optional<double>>(expected.size())});
  for (const Knee& knee : knees) {
    const std::vector<Matching> before = best;
    for (std::size_t level = 0; level < expected.size(); ++level) {
      Matching with = before[level];
      with.sizes[level] = knee.size;
      // A virtual machine may get a small part of a cache, but hardly more than all of it.
      const double distance = std::log(knee.size / expected[level]);
      with.worth += worth_of_a_match + std::log(knee.fall) - std::max(-distance, 2 * distance);
      best[level + 1] =
          std::ranges::max({with, before[level + 1], best[level]}, {}, &Matching::worth);
    }
  }
  return best.back().sizes;
}

}  // namespace cubeprobe::stats
