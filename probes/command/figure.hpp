// Finds the figure that a user's program prints of its own speed.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace cubeprobe::probes::command {

class FigurePattern {
 public:
  enum class Kind { time, rate };

  // An ECMAScript regular expression, whose first group, or else whose whole match, is the figure.
  // Throws UsageError.
  FigurePattern(const std::string& expression, Kind kind);

  [[nodiscard]] std::string unit() const { return kind_ == Kind::time ? "s" : "op/s"; }
  // From the last match, within one line. Throws UsageError if that is not a number above 0.
  [[nodiscard]] std::optional<double> find_in(std::string_view output) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
  Kind kind_;
};

}  // namespace cubeprobe::probes::command
