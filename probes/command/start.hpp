// Starts a user's program as advised: `run` does so once, and `tune` for each of its runs.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/report/advice.hpp"

namespace cubeprobe::probes::command {

using Variables = std::map<std::string, std::string>;

bool takes_threads(std::span<const std::string> words);
// Replaces each "{threads}".
std::vector<std::string> with_threads(std::span<const std::string> words, std::size_t threads);

// With `bind`, an OpenMP runtime pins each thread to one CPU.
Variables variables_for(const Advice& advice, bool bind = false);
// The inherited variables that would make an OpenMP runtime override the advice.
Variables contrary_variables(const Advice& advice, bool bind = false);

// Gives this process the advice's CPUs, memory policy and variables. It must have one thread.
// Throws Unavailable.
void apply_advice(const Advice& advice, bool bind = false);

// The words that do the same before a program: "env OMP_NUM_THREADS=8 taskset -c 0-7".
std::vector<std::string> shell_prefix(const Advice& advice);

}  // namespace cubeprobe::probes::command
