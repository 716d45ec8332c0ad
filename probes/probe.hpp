// What a probe is, and the list of them.
#pragma once

#include <functional>

#include "lib/measure/subject.hpp"
#include "probes/layout.hpp"
#include "probes/request.hpp"

namespace cubeprobe {

class Workbench;

// What a probe makes its cases for.
struct Scope {
  const Request& request;
  const Machine& machine;
  std::size_t workers;  // The most that a launch may have.
};

// One result to be.
struct Case {
  std::string name;  // The last part of its id.
  std::string unit;  // A rate, or "s" for the time that one piece of work takes.
  Layout layout;
  // Readies the workbench. The subject has it to itself until the next case opens.
  std::function<Subject(Workbench&)> open;

  double effort = 1;                   // Its time, as a multiple of a streaming access's.
  std::optional<std::size_t> workers;  // The only count to try, if it isn't swept.
  bool has_variants = true;
  bool forced = false;        // The user fixed what would have been searched.
  bool against_read = false;  // Its rate is also given as a share of the read ceiling.
  std::optional<std::string> skip_reason;
};

struct Probe {
  std::string name;
  // Throws an Error if the request makes no sense, or none on this machine.
  std::vector<Case> (*cases)(const Scope&);
};

// In the order that they run.
const std::vector<Probe>& all_probes();

// The ISAs worth racing, widest first, or only the one that is forced.
std::vector<Isa> isas_to_search(const Request& request);

}  // namespace cubeprobe
