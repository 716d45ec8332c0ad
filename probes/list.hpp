// Every probe, in the order that they run. Its file defines NAME_cases for the CPU, or
// gpu_NAME_cases for a GPU, or both.
#pragma once

// clang-format off
#define CUBEPROBE_PROBES(ON_CPU, ON_GPU, ON_BOTH) \
  ON_BOTH("bandwidth", bandwidth)                 \
  ON_BOTH("reduce", reduce)                       \
  ON_BOTH("curve", curve)                         \
  ON_BOTH("tiled", tiled)                         \
  ON_CPU("latency", latency)                      \
  ON_CPU("loaded-latency", loaded_latency)        \
  ON_CPU("numa", numa)                            \
  ON_CPU("core-to-core", core_to_core)            \
  ON_BOTH("compute", compute)                     \
  ON_BOTH("launch", launch)                       \
  ON_GPU("transfer", transfer)
// clang-format on
