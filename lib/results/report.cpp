#include "lib/results/report.hpp"

#include <array>

namespace cubeprobe {

std::string_view name_of(Status status) {
  return std::array{"ok", "skipped", "failed"}.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Source source) {
  return std::array{"search", "cache", "forced"}.at(static_cast<std::size_t>(source));
}

}  // namespace cubeprobe
