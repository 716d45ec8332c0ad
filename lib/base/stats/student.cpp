#include "lib/base/stats/student.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cubeprobe::stats {
namespace {

// Where a falling function crosses `level`, between 0 and `high`.
template <typename Function>
double crossing(Function falling, double level, double high) {
  double low = 0;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (falling(middle) > level ? low : high) = middle;
  }
  return high;
}

// The chance that t exceeds sqrt(freedom) * tan(angle), as a finite series in the angle's cosine.
double student_tail(double angle, std::size_t freedom) {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double sum = 0;
  for (std::size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  sum *= std::sin(angle);
  return (1 - (odd ? (angle + sum) * 2 / std::numbers::pi : sum)) / 2;
}

}  // namespace

double normal_above(double chance) {
  return crossing([](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }, chance, 10);
}

double student_above(double chance, std::size_t freedom) {
  // More degrees of freedom would change the result by under 1%, and lengthen the series.
  freedom = std::min<std::size_t>(freedom, 500);
  const double angle = crossing([&](double each) { return student_tail(each, freedom); }, chance,
                                std::numbers::pi / 2);
  return std::sqrt(static_cast<double>(freedom)) * std::tan(angle);
}

}  // namespace cubeprobe::stats
