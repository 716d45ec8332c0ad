// Something that is wrong with a machine or worth knowing of it, and what to do about it.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace cubeprobe {

enum class Severity {
  note,     // It explains a figure, and is usual.
  warning,  // It costs speed or deserves a look, and may be intended.
  fault,    // Something is broken.
};
inline constexpr std::array<std::string_view, 3> severity_names{"note", "warning", "fault"};
inline std::string_view name_of(Severity severity) {
  return severity_names.at(static_cast<std::size_t>(severity));
}

// The results that a finding can slow.
enum class Reach { everything, memory, gpus, nothing };

// Each text is one or more whole sentences.
struct Finding {
  std::string id;  // Stable across releases. A machine has at most one finding with each id.
  Severity severity = Severity::note;
  std::string message;
  std::string evidence;
  std::string cost;
  std::string advice;
  Reach reach = Reach::everything;

  // How a verdict mentions it.
  [[nodiscard]] std::string as_cause() const {
    return "Possible cause: " + message + " " + evidence + " " + advice;
  }
};

}  // namespace cubeprobe
