// The ids of the results that other probes, and the commands that read the cache, build on.
#pragma once

#include <string>

#include "lib/report/result_id.hpp"

namespace cubeprobe::probes {

inline ResultId bandwidth_id(const std::string& access, const std::string& device = "cpu") {
  return {device, "bandwidth", access};
}
// `part` is "hot", "cold", or a level such as "l2".
inline ResultId curve_id(const std::string& access, const std::string& part,
                         const std::string& device = "cpu") {
  return {device, "curve", access + "-" + part};
}
inline ResultId sum_id(const std::string& device) {
  return {device, "reduce", "sum"};
}
inline ResultId peak_id(std::string_view type, const std::string& device) {
  return {device, "compute", std::string(type)};
}
// `pages` is "huge" or "small".
inline ResultId latency_id(const std::string& pages) {
  return {"cpu", "latency", pages + "-pages"};
}
inline ResultId gather_id(const std::string& pages) {
  return {"cpu", "random", "read-" + pages + "-pages"};
}

// Whether the result is the least time that starting a kernel takes. A GPU's kernels follow each
// other in a queue, which is quicker than a round trip.
inline bool is_launch_overhead(const ResultId& id) {
  return id.probe == "launch" &&
         (id.is_of_cpu() ? id.name.starts_with("round-trip-") : id.name == "queued");
}

}  // namespace cubeprobe::probes
