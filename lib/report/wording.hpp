// The names and phrases that every view of a report uses.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/report/report.hpp"

namespace cubeprobe {

// Each distinct warning, prefixed with the short names of its results unless all have it.
std::vector<std::string> grouped_warnings(std::span<const Result> results,
                                          std::size_t most_names = SIZE_MAX);
// Each distinct reason for a failure (or a skip), prefixed with the short names of its results.
std::vector<std::string> grouped_failures(std::span<const Result> results);
std::vector<std::string> grouped_skips(std::span<const Result> results,
                                       std::size_t most_names = SIZE_MAX);

// "the machine was busy and the CPU quota throttled the workers".
std::string doubts_phrase(Doubts doubts);
// How a busy measurement was disturbed: "other processes used 1.0 CPU".
std::string load_phrase(const Load& load);

// "16 CPUs, 8 cores, 1 NUMA node, 64 GiB".
std::string machine_facts(const Machine& machine);
// `machine_facts` for a CPU; for a GPU, "132 multiprocessors, 80 GiB, 50 MiB of cache".
std::string device_facts(const DeviceReport& device);
// A result's title, after its device's id unless that is the CPU.
std::string full_title(const Result& result);
// Lists either the shared or the private caches: "L1 32 KiB x8, L2 1 MiB x8".
std::string cache_facts(std::span<const Cpu> cpus, bool shared);

}  // namespace cubeprobe
