// A roll records the outcome of one `fleet run` for each node.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "lib/base/error.hpp"

namespace cubeprobe {

enum class NodeOutcome {
  reported,
  inconclusive,  // The sweep did not have the whole node to itself.
  timed_out,
  failed,   // The sweep gave an error or a wrong result, or its process died.
  garbled,  // The node printed something, but no complete report.
  silent,   // The node was expected, but sent nothing.
};
inline constexpr std::array<std::string_view, 6> node_outcome_names{
    "reported", "inconclusive", "timed-out", "failed", "garbled", "silent"};

inline std::string_view name_of(NodeOutcome outcome) {
  return node_outcome_names.at(static_cast<std::size_t>(outcome));
}

struct RollEntry {
  std::string host;
  NodeOutcome status = NodeOutcome::silent;
  std::string reason;
  std::string file;         // The name of the node's report in the folder, if any.
  std::string label;        // The launcher's name for the node, if known.
  std::string reported_at;  // The report's timestamp, which identifies it if renamed.
};

// A saved roll is JSON, but has its own extension so that readers of a report folder skip it.
inline constexpr std::string_view roll_extension = ".roll";

struct Roll {
  std::string created_at;        // When the run ended.
  std::vector<RollEntry> nodes;  // By host.
  std::string problem;           // An error of the run itself, not of a node.

  [[nodiscard]] ExitCode exit_code() const;
};

}  // namespace cubeprobe
