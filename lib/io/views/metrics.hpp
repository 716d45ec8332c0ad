// Gauges in Prometheus's text format, without timestamps, for node_exporter's textfile collector.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace cubeprobe::views {

using MetricLabels = std::map<std::string, std::string>;

class Metrics {
 public:
  // The name gets the prefix "cubeprobe_".
  void add(std::string_view name, std::string_view help, const MetricLabels& labels, double value);
  // Adds a series for each of `states` in the label `key`: 1 for `current`, and 0 for the others. A
  // series that came and went with the state could not be alerted on over time.
  void add_state(std::string_view name, std::string_view help, MetricLabels labels,
                 const std::string& key, std::span<const std::string_view> states,
                 std::string_view current);
  [[nodiscard]] std::string text() const;

  // Labels that every series added from now on also gets.
  MetricLabels common;

 private:
  std::map<std::string, std::string> families_;
};

}  // namespace cubeprobe::views
