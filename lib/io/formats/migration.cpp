#include "lib/io/formats/migration.hpp"

#include <map>

#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::formats {
namespace {

// For cases named like "read-l2", "read-cache", "read-hot" or "read-cold".
Description curve_description(const std::string& access, std::string part) {
  if (part == "hot" || part == "cold")
    return {.kind = part == "hot" ? ResultKind::cache : ResultKind::memory, .chart = access};
  if (part.starts_with('l')) part.front() = 'L';
  return {.kind = ResultKind::cache,
          .title = part + " " + access,
          .row = access,
          .column = part,
          .roof = access == "read" ? part : "",
          .headline = access == "read" && part != "cache"};
}

// For cases named like "max-abs", "sum-f64" or "sum-f32-64x64-axis1".
Description reduction_description(const std::string& name) {
  if (name == "sum") return {.kind = ResultKind::memory_sweep, .table = "access"};
  const std::size_t dash = name.find('-', name.starts_with("max-abs") ? 4 : 0);
  return {.kind = ResultKind::memory_sweep,
          .group = dash == std::string::npos ? "f32" : escaped(name.substr(dash + 1), {{'-', " "}}),
          .row = name.substr(0, dash)};
}

// The first release saved no descriptions.
Description presentation_of(const ResultId& id) {
  const std::string& probe = id.probe;
  const std::string& name = id.name;
  const std::string stem = name.substr(0, name.rfind('-'));
  const std::string suffix = name.substr(name.rfind('-') + 1);
  if (probe == "bandwidth") {
    const bool main = name == "read" || name == "write" || name == "copy" || name == "triad";
    return {.kind = ResultKind::memory_sweep,
            .table = "access",
            .roof = name == "read" ? "memory" : "",
            .headline = main};
  }
  if (probe == "reduce") return reduction_description(name);
  if (probe == "curve") return curve_description(stem, suffix);
  if (probe == "latency" && name == "huge-pages")
    return {
        .kind = ResultKind::latency, .title = "memory latency", .chart = probe, .headline = true};
  if (probe == "latency" && name == "small-pages")
    return {.kind = ResultKind::latency, .chart = probe};
  if (probe == "core-to-core")
    return {.kind = ResultKind::latency, .title = "core-to-core latency", .headline = true};
  if (probe == "loaded-latency") return {.kind = ResultKind::latency, .chart = "Loaded latency"};
  if (probe == "numa") return {suffix == "latency" ? ResultKind::latency : ResultKind::memory};
  if (probe == "compute" && name == suffix) {
    return {.kind = ResultKind::compute,
            .title = name + " peak",
            .roof = name == "f32" || name == "f64" ? name : "",
            .headline = name == "f32" || name == "f64"};
  }
  if (probe == "launch" && id.device == "cpu")
    return {.kind = ResultKind::launch, .row = stem, .column = suffix};
  const std::map<std::string, ResultKind> kinds{{"tiled", ResultKind::memory_sweep},
                                                {"latency", ResultKind::latency},
                                                {"compute", ResultKind::compute},
                                                {"launch", ResultKind::launch},
                                                {"transfer", ResultKind::transfer}};
  return {kinds.contains(probe) ? kinds.at(probe) : ResultKind::other};
}

// The second release's descriptions lack these two fields.
void add_subject_and_naming(Description& description, const ResultId& id) {
  static const std::map<std::string, Subject> subjects{
      {"bandwidth/read", Subject::memory_read},     {"compute/f32", Subject::core_rates},
      {"soak/compute", Subject::core_rates},        {"numa/bandwidth", Subject::node_rates},
      {"numa/latency", Subject::node_latencies},    {"numa/clusters", Subject::cluster_rates},
      {"core-to-core/latency", Subject::core_pairs}};
  if (const auto found = subjects.find(id.probe + "/" + id.name); found != subjects.end())
    description.subject = found->second;
  description.named_by_case = id.probe == "bandwidth" || id.probe == "reduce";
}

}  // namespace

void migrate(const JsonField& saved, Result& result) {
  const JsonField description = saved["description"];
  if (!description.given()) result.description = presentation_of(result.id);
  if (!description["subject"].given()) add_subject_and_naming(result.description, result.id);
  // In the first release, only the reason says that a kernel's output was wrong.
  if (result.status() == Status::failed && !saved["failure"].given() &&
      result.reason().starts_with("wrong result: "))
    result.outcome = NoFigure{Cause::wrong_result, result.reason()};
}

Description description_from_id(const ResultId& id) {
  Description description = presentation_of(id);
  add_subject_and_naming(description, id);
  return description;
}

bool has_nominal_sample(const Result& result) {
  return result.id.is_users() && result.figures() != nullptr &&
         result.figures()->sampling.count == 1;
}

}  // namespace cubeprobe::formats
