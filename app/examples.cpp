#include "app/examples.hpp"

#include <map>

#include "lib/base/text.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/io/views/terminal/text.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::app {
namespace {

constexpr const char* main_footer = R"(Examples:
  cubeprobe sweep                      calibrate this machine
  cubeprobe sweep --help               see a command's options
  cubeprobe sweep --output node.html   and draw what it found
  cubeprobe doctor                     check its memory, clocks and links
  cubeprobe get read                   print the workers that saturate memory
  cubeprobe run -- ./app               run a program on them
  cubeprobe baseline --output b.json   record the healthy machine
  cubeprobe check --baseline b.json    fail if it has become slower
  cubeprobe fleet report reports/      name a cluster's slow nodes

Exit status:
  0  done, or passed                  3  inconclusive: too noisy or too busy
  1  a regression or a fault          4  not comparable
  2  bad usage or a bad input file    5  it can't be done here)";

std::string listed(const char* lead, const std::vector<std::string>& names) {
  return views::paragraph(lead, joined(names)) + "\n";
}

}  // namespace

std::string help_footer(std::string_view command) {
  std::vector<std::string> probe_names;
  for (const probes::Probe& probe : probes::all_probes()) probe_names.push_back(probe.name);
  const std::string probes = listed("Probes: ", probe_names);
  const std::string formats = listed("Formats: ", views::format_names(views::Topic::reports));
  // clang-format off
  const std::map<std::string_view, std::string> footers{
      {"sweep", probes + formats + R"(Examples:
  cubeprobe sweep --config quick --output node.json --label rack=b4
  cubeprobe sweep --access read,triad --max-packages 1 --json
  cubeprobe sweep --workers 1,4 --size 2GiB --isa avx2
  cubeprobe sweep --probe reduce --op max,argmax --shape 8192x8192 --axis 0
  cubeprobe sweep --device all --probe bandwidth,compute,transfer
  cubeprobe sweep --probe curve,latency --access read
  cubeprobe sweep --config full --details
  cubeprobe sweep --dry-run --topology other.xml)"},
      {"doctor", R"(Examples:
  cubeprobe doctor
  cubeprobe doctor --sysroot /host --json   (in a pod that mounts the host's /)

It needs no root. It exits 1 if a finding is a fault.)"},
      {"soak", formats + R"(Examples:
  cubeprobe soak --duration 30min --output soak.json --output soak.html
  cubeprobe soak --duration 8h --size 64GiB --max-packages 1

It uses most of the free memory, unless --size says how much, and no cache.
It exits 1 for a wrong word, a sustained decline or another fault. Ctrl-C
ends it early, and it still prints and saves its report.)"},
      {"diff", listed("Formats: ", views::format_names(views::Topic::diff)) + R"(Examples:
  cubeprobe diff before.json after.json
  cubeprobe diff epyc.json xeon.json graviton/ --output machines.html

A baseline or a folder counts as one column, with the medians of its reports.)"},
      {"baseline", probes + R"(Examples:
  cubeprobe baseline --config quick --output baseline.json
  cubeprobe baseline --output baseline.json --runs 3     (extends it)
  cubeprobe baseline --output baseline.json -- ./jacobi  (times it too)
  cubeprobe baseline --output baseline.json --replace --interval 5min)"},
      {"check", formats + R"(Examples:
  cubeprobe check --baseline baseline.json -- ./jacobi --size 4096
  cubeprobe check --baseline reports/ --output verdict.xml --output node.prom
  cubeprobe check --baseline history.json --learn --config quick
  cubeprobe check --config quick --floor cpu/bandwidth/read=40GB/s

A command after -- is timed too. The verdict tells code from hardware.
It repeats the baseline's workload and configurations, and uses no cache.
It exits 0 for pass, 1 regression, 3 inconclusive and 4 not-comparable.)"},
      {"compare", formats + R"(Examples:
  cubeprobe compare --baseline before/ --candidate after/*.json
  cubeprobe compare --baseline b.json --candidate c.json --format markdown

It exits 0 for pass, 1 regression, 3 inconclusive and 4 not-comparable.)"},
      {"report", formats + R"(Examples:
  cubeprobe report node.json --format csv
  cubeprobe report nightly/ --baseline baseline.json --output history.html)"},
      {"get", R"x(Examples:
  cubeprobe get read --field workers
  cubeprobe get compute --json
  cubeprobe get latency
  taskset -c "$(cubeprobe get triad --field cpus)" ./app

The answer is what a plain loop needs to saturate memory. A loop with several
streams and prefetching needs fewer workers: see --tuned.)x"},
      {"run", R"(Examples:
  cubeprobe run -- ./app --its-own-flag
  cubeprobe run --bind -- ./openmp-app
  cubeprobe run --access compute --fastest -- python3 train.py

It sets the affinity mask and OMP_NUM_THREADS, and with --bind also OMP_PLACES
and OMP_PROC_BIND. The exit status is the program's.)"},
      {"ceiling", R"(Examples:
  cubeprobe ceiling --bytes 24MiB --flops 2e9
  cubeprobe ceiling --bytes 1GiB --access triad --cold --json
  cubeprobe ceiling --bytes 1GiB --flops 4e8 --seconds 41ms --output roof.html)"},
      {"topology", R"(Examples:
  cubeprobe topology --core-kind fast
  cubeprobe topology --topology other.xml --json)"},
      {"devices", R"(Examples:
  cubeprobe devices --json)"},
      {"fleet", R"(Examples:
  cubeprobe fleet run --launcher slurm --output reports -- -N 500
  cubeprobe fleet report reports)"},
      {"fleet run", R"(Examples:
  cubeprobe fleet run --launcher slurm --output reports -- -p batch -N 500
  cubeprobe fleet run --launcher mpi --output reports -- --hostfile hosts
  cubeprobe fleet run --launcher-command 'clush -w node[1-8]' --output reports
  cubeprobe fleet run --launcher slurm --duration 8h --output soaks

Each node runs the fleet preset on all its CPUs, or with --duration a soak. It
exits 1 if a node failed or gave no report, and 3 if one could use only some
of its CPUs.)"},
      {"fleet report",
       listed("Formats: ", views::format_names(views::Topic::fleet)) + R"(Examples:
  cubeprobe fleet report reports --output fleet.html
  cubeprobe fleet report reports --expect hosts.txt --max-age 7d --json
  cubeprobe fleet report reports --baseline good.json --format hostlist

It exits 1 for a slow, degraded, failed, missing or stale node, and otherwise
4 or 3 if any could not be compared or judged.)"},
      {"cache", R"(Examples:
  cubeprobe cache show --json
  cubeprobe cache clear --cache /shared/cubeprobe)"}};
  // clang-format on
  if (!footers.contains(command)) command = command.substr(0, command.find(' '));
  return footers.contains(command) ? footers.at(command) : main_footer;
}

}  // namespace cubeprobe::app
