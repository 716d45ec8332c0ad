// Every probe of a sweep, in the order that they run: its name for --probe, and its folder. In the
// folder's namespace, cpu.cpp defines `cpu_cases` and gpu.cpp defines `gpu_cases`.
#pragma once

// clang-format off
#define CUBEPROBE_PROBES(ON_CPU, ON_GPU, ON_BOTH) \
  ON_BOTH("bandwidth", bandwidth)                 \
  ON_BOTH("reduce", reduce)                       \
  ON_BOTH("curve", curve)                         \
  ON_BOTH("tiled", tiled)                         \
  ON_CPU("latency", latency)                      \
  ON_CPU("loaded-latency", loaded_latency)        \
  ON_CPU("mix", mix)                              \
  ON_CPU("random", random)                        \
  ON_CPU("numa", numa)                            \
  ON_CPU("core-to-core", core_to_core)            \
  ON_BOTH("compute", compute)                     \
  ON_BOTH("launch", launch)                       \
  ON_GPU("transfer", transfer)
// clang-format on
