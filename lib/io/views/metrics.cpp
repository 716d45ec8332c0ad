#include "lib/io/views/metrics.hpp"

#include <vector>

#include "lib/base/text.hpp"

namespace cubeprobe::views {

void Metrics::add(std::string_view name, std::string_view help, const MetricLabels& labels,
                  double value) {
  std::string& family = families_[std::string(name)];
  if (family.empty()) {
    family = fmt::format("# HELP cubeprobe_{0} {1}\n# TYPE cubeprobe_{0} gauge\n", name, help);
  }
  std::vector<std::string> pairs;
  MetricLabels all = labels;
  all.insert(common.begin(), common.end());
  for (const auto& [key, text] : all) {
    pairs.push_back(fmt::format(
        R"({}="{}")", key,
        escaped(without_controls(text), {{'\\', R"(\\)"}, {'"', R"(\")"}, {'\n', R"(\n)"}})));
  }
  family += fmt::format("cubeprobe_{}{{{}}} {}\n", name, joined(pairs, ","), value);
}

void Metrics::add_state(std::string_view name, std::string_view help, MetricLabels labels,
                        const std::string& key, std::span<const std::string_view> states,
                        std::string_view current) {
  for (const std::string_view state : states) {
    labels[key] = state;
    add(name, help, labels, state == current ? 1 : 0);
  }
}

std::string Metrics::text() const {
  std::string all;
  for (const auto& [name, family] : families_) all += family;
  return all;
}

}  // namespace cubeprobe::views
