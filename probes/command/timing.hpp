// A user's command as the gate measures it: alone for a baseline, or in turns with its old version.
#pragma once

#include "lib/base/stats/paired.hpp"
#include "lib/report/result.hpp"
#include "probes/command/runner.hpp"

namespace cubeprobe::probes::command {

// A result of the user's own, which has only its value.
Result own_result(const ResultId& id, const Rate& rate);
Result command_result(const CommandOptions& options, const ResultId& id, double value);
// How long one run of the command took, if its result says.
std::optional<Seconds> wall_time_of(const Result& result);

// The median of up to five runs, so that a slow one doesn't pass for noise. Throws Unavailable if
// one fails.
Result time_command(Runner& runner, std::span<const std::string> words);

struct OldAndNew {
  std::vector<std::string> old_words;
  std::vector<std::string> new_words;
  stats::PairedQuestion question;
  std::optional<Seconds> budget;
  std::function<void(std::size_t runs, double done)> progress;
};

// The old command is the reference. Throws Unavailable if either fails.
stats::PairedShift compare_commands(Runner& runner, const OldAndNew& asked);

}  // namespace cubeprobe::probes::command
