#include "app/examples.hpp"

#include <map>

namespace cubeprobe::app {

const Examples& examples_of(const std::string& command) {
  // clang-format off
  static const std::map<std::string, Examples> all{
      {"", {{}, R"x(Examples:
  cubeprobe sweep                            measure this machine
  cubeprobe tune -- ./app                    find its best threads
  cubeprobe check --against ./old -- ./new   fail if the new one is slower
  cubeprobe COMMAND --help                   its examples; --help-all has more

Exit status: 0 done or passed, 1 a regression or fault, 2 bad usage or input,
3 inconclusive, 4 not comparable, 5 it can't be done here.)x"}},
      {"sweep", {{"--config", "--probe", "--access", "--device", "--output", "--details", "--json"}, R"x(Examples:
  cubeprobe sweep                      memory's rates, in seconds
  cubeprobe sweep --config full        caches, latency, NUMA and compute too
  cubeprobe sweep --device all         the GPUs too
  cubeprobe sweep --output node.json --output node.html
  cubeprobe sweep --probe curve,latency --access read)x"}},
      {"doctor", {{"--sysroot", "--json"}, R"x(Examples:
  cubeprobe doctor
  cubeprobe doctor --sysroot /host --json   (in a pod that mounts the host's /)

It needs no root. It exits 1 if a finding is a fault.)x"}},
      {"soak", {{"--duration", "--size", "--device", "--output", "--json"}, R"x(Examples:
  cubeprobe soak --duration 30min --output soak.json --output soak.html
  cubeprobe soak --duration 8h --size 64GiB

It uses most of the free memory, unless --size says how much. It exits 1 for a
wrong word, a sustained decline or another fault. Ctrl-C ends it early, and it
still prints and saves its report.)x"}},
      {"diff", {{"--output", "--format", "--json"}, R"x(Examples:
  cubeprobe diff before.json after.json
  cubeprobe diff epyc.json xeon.json graviton/ --output machines.html

A baseline or a folder counts as one column, with the medians of its reports.
For a verdict, use `compare`.)x"}},
      {"tune", {{"--budget", "--rate-from", "--time-from", "--name", "--timeout", "--json"}, R"x(Examples:
  cubeprobe tune -- ./openmp-app input.dat
  cubeprobe tune -- xz -T{threads} -c big.tar
  cubeprobe tune --rate-from '([0-9.]+) tokens/s' -- ./chat -t {threads}

It runs the command many times, for 2 min by default, with other threads, CPUs,
memory policies and pages. {threads} and OMP_NUM_THREADS give the count. Then
`cubeprobe run -- COMMAND` starts it in the best way.)x"}},
      {"run", {{"--name", "--access", "--bind"}, R"x(Examples:
  cubeprobe run -- ./app --threads {threads}
  cubeprobe run --bind -- ./openmp-app
  cubeprobe run --access compute -- python3 train.py

It applies what `tune` found for the program, or else a sweep's advice for one
that is bound by memory. It sets the CPUs and OMP_NUM_THREADS, and fills in
{threads}. The exit status is the program's.)x"}},
      {"get", {{"--name", "--field", "--json"}, R"x(Examples:
  cubeprobe get threads              for a program that is bound by memory
  cubeprobe get threads --name xz    what `tune` found for xz
  cubeprobe get triad --field value  a rate, in B/s
  cubeprobe get latency              memory's, in seconds
  taskset -c "$(cubeprobe get cpus)" ./app

It reads what a sweep has cached, and measures nothing.)x"}},
      {"ceiling", {{"--bytes", "--flops", "--seconds", "--access", "--output", "--json"}, R"x(Examples:
  cubeprobe sweep --probe curve,compute,launch   (once, first)
  cubeprobe ceiling --bytes 24MiB --flops 2e9
  cubeprobe ceiling --bytes 1GiB --flops 4e8 --seconds 41ms --output roof.html)x"}},
      {"baseline", {{"--config", "--output", "--runs", "--replace", "--name"}, R"x(Examples:
  cubeprobe baseline --config quick --output baseline.json
  cubeprobe baseline --output baseline.json --runs 3     (extends it)
  cubeprobe baseline --output baseline.json -- ./jacobi  (times it too)

`cubeprobe check --baseline baseline.json` then judges the machine against it.)x"}},
      {"check", {{"--against", "--baseline", "--threshold", "--floor", "--allow", "--budget", "--rate-from", "--output", "--json"}, R"x(Examples:
  cubeprobe check --against './old input' -- ./new input
  cubeprobe check --baseline baseline.json
  cubeprobe check --baseline baseline.json -- ./jacobi   (code or hardware?)
  cubeprobe check --floor cpu/bandwidth/read=40GB/s

It exits 0 for pass, 1 regression, 3 inconclusive, 4 not-comparable, and 5 if a
command fails. To judge reports that are already saved, use `compare`.)x"}},
      {"compare", {{"--baseline", "--candidate", "--threshold", "--allow", "--output", "--json"}, R"x(Examples:
  cubeprobe compare --baseline before/ --candidate after/*.json

It exits 0 for pass, 1 regression, 3 inconclusive and 4 not-comparable.
To measure first, use `check`. For the figures with no verdict, use `diff`.)x"}},
      {"report", {{"--output", "--format", "--baseline", "--details"}, R"x(Examples:
  cubeprobe report node.json --output node.html
  cubeprobe report node.json --format csv
  cubeprobe report nightly/ --output history.html)x"}},
      {"topology", {{"--cpus", "--core-kind", "--topology", "--json"}, R"x(Examples:
  cubeprobe topology --core-kind fast
  cubeprobe topology --topology other.xml --json)x"}},
      {"devices", {{"--json"}, R"x(Examples:
  cubeprobe devices --json)x"}},
      {"fleet", {{}, R"x(Examples:
  cubeprobe fleet run --launcher slurm --output reports -- -N 500
  cubeprobe fleet report reports)x"}},
      {"fleet run", {{"--launcher", "--launcher-command", "--output", "--expect", "--timeout", "--duration"}, R"x(Examples:
  cubeprobe fleet run --launcher slurm --output reports -- -p batch -N 500
  cubeprobe fleet run --launcher mpi --output reports -- --hostfile hosts
  cubeprobe fleet run --launcher-command 'clush -w node[1-8]' --output reports

Each node runs the fleet preset on all its CPUs, or with --duration a soak. It
exits 1 if a node failed or gave no report, and 3 if one could use only some
of its CPUs.)x"}},
      {"fleet report", {{"--expect", "--max-age", "--baseline", "--output", "--format", "--json"}, R"x(Examples:
  cubeprobe fleet report reports --output fleet.html
  cubeprobe fleet report reports --expect hosts.txt --max-age 7d --json
  cubeprobe fleet report reports --baseline good.json --format hostlist

It exits 1 for a slow, degraded, failed, missing or stale node, and otherwise
4 or 3 if any could not be compared or judged.)x"}},
      {"cache", {{"--cache", "--json"}, R"x(Examples:
  cubeprobe cache show
  cubeprobe cache clear --cache /shared/cubeprobe)x"}},
  };
  // clang-format on
  if (all.contains(command)) return all.at(command);
  const std::string parent = command.substr(0, command.find(' '));
  return all.at(all.contains(parent) ? parent : "");
}

}  // namespace cubeprobe::app
