// The name that a user's command is known by, in baselines and in the cache.
#pragma once

#include <span>
#include <string>

namespace cubeprobe::probes::command {

// The program's file name, or for "env A=1 python3 -u bench/jacobi.py" the script's. Its own
// arguments are no part of it. Where a starter runs no file, as in "sh -c CODE" or "make bench", a
// hash of its arguments tells the benchmarks apart: "make-3fa2c1".
std::string name_of_command(std::span<const std::string> words);

}  // namespace cubeprobe::probes::command
