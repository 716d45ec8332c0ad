#include "app/examples.hpp"

#include <map>

#include "app/terminal/layout.hpp"
#include "probes/probe.hpp"

namespace cubeprobe {
namespace {

constexpr const char* main_footer = R"(Examples:
  cubeprobe sweep               calibrate this machine
  cubeprobe sweep --help        see a command's options
  cubeprobe get read            print the workers that saturate memory
  cubeprobe run -- ./app        run a program on them
  cubeprobe topology            show the CPUs and the order they are used in
  cubeprobe cache show          show what has been calibrated

Exit status:
  0  done                       2  bad usage or a bad input file
  1  a kernel computed wrongly  5  it can't be done here)";

constexpr const char* sweep_footer = R"(Examples:
  cubeprobe sweep --config quick --output node.json --label rack=b4
  cubeprobe sweep --access read,triad --max-packages 1 --json
  cubeprobe sweep --workers 1,4 --size 2GiB --isa avx2
  cubeprobe sweep --probe reduce --op max,argmax --shape 8192x8192 --axis 0
  cubeprobe sweep --probe curve,latency --access read
  cubeprobe sweep --config full --memory-spec 8xDDR5-4800
  cubeprobe sweep --dry-run --topology other.xml)";

constexpr const char* topology_footer = R"(Examples:
  cubeprobe topology --core-kind fast
  cubeprobe topology --topology other.xml --json)";

constexpr const char* cache_footer = R"(Examples:
  cubeprobe cache show --json
  cubeprobe cache clear --cache /shared/cubeprobe)";

constexpr const char* get_footer = R"x(Examples:
  cubeprobe get read --field workers
  cubeprobe get compute --json
  taskset -c "$(cubeprobe get triad --field cpus)" ./app)x";

constexpr const char* run_footer = R"(Examples:
  cubeprobe run -- ./app --its-own-flag
  cubeprobe run --access compute --fastest -- python3 train.py

It sets OMP_NUM_THREADS, OMP_PLACES and OMP_PROC_BIND. The exit status is the
program's.)";

constexpr const char* ceiling_footer = R"(Examples:
  cubeprobe ceiling --bytes 24MiB --flops 2e9
  cubeprobe ceiling --bytes 1GiB --access triad --cold --json)";

}  // namespace

std::string help_footer(std::string_view command) {
  if (command == "sweep") {
    std::string names;
    for (const Probe& probe : all_probes()) names += (names.empty() ? "" : ", ") + probe.name;
    return paragraph("Probes: ", names) + "\n" + sweep_footer;
  }
  const std::map<std::string_view, const char*> footers{{"get", get_footer},
                                                        {"run", run_footer},
                                                        {"ceiling", ceiling_footer},
                                                        {"topology", topology_footer},
                                                        {"cache", cache_footer}};
  return footers.contains(command) ? footers.at(command) : main_footer;
}

}  // namespace cubeprobe
