#include "lib/measure/knees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace cubeprobe {
namespace {

// From each point to the next, as logarithms, of the nearest curve that never rises. Noise that
// goes up and down cancels in it, and so does the rise at sizes too small to hide a loop's set-up.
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

// The fall that is steepest at `steepest`, and goes on to either side while it flattens out.
std::optional<double> knee_at(std::span<const double> sizes, std::span<const double> falls,
                              std::size_t steepest) {
  constexpr double least_fall = 0.1;
  const auto goes_on = [&](std::size_t from, std::size_t to) {
    return falls[to] <= falls[from] && falls[to] > falls[steepest] / 5;
  };
  std::size_t first = steepest;
  std::size_t last = steepest;
  while (first > 0 && goes_on(first, first - 1)) --first;
  while (last + 1 < falls.size() && goes_on(last, last + 1)) ++last;
  const auto steps = falls.subspan(first, last - first + 1);
  const double fall = std::accumulate(steps.begin(), steps.end(), 0.0);
  if (fall < least_fall) return std::nullopt;
  double left = fall / 3;
  for (; left > falls[first]; ++first) left -= falls[first];
  return sizes[first] * std::pow(sizes[first + 1] / sizes[first], left / falls[first]);
}

}  // namespace

std::vector<double> find_knees(std::span<const double> sizes, std::span<const double> rates) {
  const std::vector<double> falls = falls_of(rates);
  std::vector<double> knees;
  for (std::size_t at = 0; at < falls.size(); ++at) {
    if (at > 0 && falls[at - 1] >= falls[at]) continue;
    if (at + 1 < falls.size() && falls[at + 1] > falls[at]) continue;
    if (const auto knee = knee_at(sizes, falls, at)) knees.push_back(*knee);
  }
  return knees;
}

std::vector<std::optional<double>> match_knees(std::span<const double> knees,
                                               std::span<const double> expected) {
  const bool spare_knees = knees.size() > expected.size();
  const std::size_t pairs = std::min(knees.size(), expected.size());
  // Which of the longer list take part.
  std::vector<char> taken(std::max(knees.size(), expected.size()));
  std::fill_n(taken.begin(), pairs, 1);
  std::vector<std::optional<double>> best;
  double least = std::numeric_limits<double>::infinity();
  do {
    std::vector<std::optional<double>> matched(expected.size());
    double distance = 0;
    for (std::size_t longer = 0, shorter = 0; longer < taken.size(); ++longer) {
      if (taken[longer] == 0) continue;
      const double knee = knees[spare_knees ? longer : shorter];
      const std::size_t level = spare_knees ? shorter : longer;
      matched[level] = knee;
      distance += std::abs(std::log(knee / expected[level]));
      ++shorter;
    }
    if (distance < least) {
      least = distance;
      best = matched;
    }
  } while (std::ranges::prev_permutation(taken).found);
  return best;
}

}  // namespace cubeprobe
