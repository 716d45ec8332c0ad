// The name of a result, which is the same on every machine.
#pragma once

#include <string>

namespace cubeprobe {

// Only a probe knows what its own names mean. Other code uses an id as a key, and learns what the
// result is about from its Description.
struct ResultId {
  std::string device;  // "cpu", "cuda:0", or "app" for the user's own benchmark.
  std::string probe;
  std::string name;  // Of the probe's case.

  auto operator<=>(const ResultId&) const = default;

  // "cpu/bandwidth/read", as files and users write it.
  [[nodiscard]] std::string text() const { return device + "/" + probe + "/" + name; }
  // The same result of another device.
  [[nodiscard]] ResultId on(const std::string& other) const { return {other, probe, name}; }
  [[nodiscard]] bool is_of_cpu() const { return device == "cpu"; }
  // Whether the user's command or --metric gave the result.
  [[nodiscard]] bool is_users() const { return device == "app"; }
};

}  // namespace cubeprobe
