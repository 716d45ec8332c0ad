// What a probe is, and the list of them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/isa.hpp"
#include "lib/measure/subject.hpp"

namespace cubeprobe {

class Arena;
struct Layout;

// What the user asked to have measured.
struct Request {
  std::vector<std::string> probes;
  std::vector<std::string> accesses;
  std::optional<Seconds> budget;
  // Forcing any of these three bypasses the cache.
  std::optional<std::vector<std::size_t>> workers;
  std::optional<Bytes> size;
  std::optional<Isa> isa;
};

// One result to be.
struct Case {
  std::string name;  // The last part of its id.
  std::string unit;
  unsigned arrays = 1;
  // Readies the arena. The subject has it to itself until the next case opens.
  std::function<Subject(Arena&, const Layout&)> open;
};

struct Probe {
  std::string name;
  std::vector<Case> (*cases)(const Request&);
};

// In the order that they run.
const std::vector<Probe>& all_probes();

}  // namespace cubeprobe
