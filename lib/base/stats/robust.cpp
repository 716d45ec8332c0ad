#include "lib/base/stats/robust.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "lib/base/stats/student.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::stats {
namespace {

std::size_t pairs_within(std::span<const double> sorted, double distance) {
  std::size_t pairs = 0;
  std::size_t first = 0;
  for (std::size_t last = 0; last < sorted.size(); ++last) {
    while (sorted[last] - sorted[first] > distance) ++first;
    pairs += last - first;
  }
  return pairs;
}

}  // namespace

Noise robust_spread(std::span<const double> sorted) {
  const std::size_t count = sorted.size();
  const std::size_t majority = count / 2 + 1;
  // Find the quantile by bisection, since storing the distances of 10,000 nodes would take 400 MB.
  double low = 0;
  double high = sorted.back() - sorted.front();
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (pairs_within(sorted, middle) < majority * (majority - 1) / 2 ? low : high) = middle;
  }
  const auto n = static_cast<double>(count);
  const double unbiased = 2.2219 * n / (n + (count % 2 == 1 ? 1.4 : 3.8));
  // This estimate (Rousseeuw and Croux's Qn) is too small when half of the values agree by chance.
  // So it is given only half as many degrees of freedom as there are values.
  return {high * unbiased, count / 2};
}

double outlier_distance(Noise spread, std::size_t count, double chance) {
  // A median varies by pi/2 times as much as a mean.
  return student_above(chance, spread.freedom) * spread.deviation *
         std::sqrt(1 + std::numbers::pi / 2 / static_cast<double>(count));
}

Runs usual_runs(std::span<const double> values) {
  constexpr double outlier_chance = 0.005;
  constexpr double never_an_outlier = 0.0513;  // The logarithm of a drop of 5%.
  if (values.size() < 3) return summarize_runs(values);
  std::vector<double> logarithms;
  for (const double value : values) logarithms.push_back(std::log(value));
  std::ranges::sort(logarithms);
  const double median = quantile(logarithms, 0.5);
  const double reach = std::max(
      never_an_outlier, outlier_distance(robust_spread(logarithms), values.size(), outlier_chance));
  std::vector<double> usual;
  std::ranges::copy_if(values, std::back_inserter(usual),
                       [&](double value) { return std::abs(std::log(value) - median) <= reach; });
  // If over a third of the values are far from the median, the machine really has two speeds, so
  // keep them all.
  return summarize_runs(values.size() - usual.size() > values.size() / 3 ? values : usual);
}

}  // namespace cubeprobe::stats
