// The GPUs' targets, by the paired method, as rows of a Markdown table. It is not in Python because
// it must run where nothing can be installed. cubeprobe, cuda_peer and any clpeak are on PATH.
// Usage: gpu_bench PAIRS [DEVICES], by default all that `cubeprobe devices` lists
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "lib/base/error.hpp"
#include "lib/base/process.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/stats/student.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"

namespace cubeprobe {
namespace {

std::string output_of(const std::vector<std::string>& words) {
  const Exit exit = run_program(words);
  if (exit.status != 0) throw Unavailable("{} exited with {}", words.front(), exit.status);
  return exit.output;
}

// The first sweep searches, and the others measure what it cached.
Result our_result(const std::string& device, const std::string& name) {
  std::vector<std::string> words{"cubeprobe", "sweep", "--json", "--quiet", "--device", device};
  const std::vector<std::string> parts = split(name, '/');
  words.insert(words.end(), {parts[0] == "bandwidth" ? "--access" : "--probe",
                             parts[0] == "bandwidth" ? parts[1] : parts[0]});
  const Json report = parse_json(output_of(words));
  return formats::read_report(formats::JsonField(report)).results.at(0);
}

double value_of(const Result& result) {
  if (result.figures() == nullptr) throw Unavailable("{} has no value", result.id.text());
  return result.figures()->value();
}

// The best of its vector widths on that device. It prints them in GB/s or GFLOP/s.
double clpeak(const std::string& device_name, const std::string& test) {
  double best = 0;
  bool here = false;
  for (const std::string& line : split(output_of({"clpeak", "--use-event-timer", test}), '\n')) {
    if (line.starts_with("Device:")) here = trim(line.substr(7)) == device_name;
    if (here && line.starts_with("float")) best = std::max(best, std::stod(split(line, ':').at(1)));
  }
  if (best == 0) throw Unavailable("clpeak gave no figure for {}", device_name);
  return best * 1e9;
}

struct Target {
  std::string name;
  std::string peer;
  double least;
  std::function<double(const Result&)> theirs;
};

// False if it is missed.
bool print_row(const std::string& device, const Target& target, std::size_t pairs) {
  const Result first = our_result(device, target.name);
  std::vector<double> ours;
  std::vector<double> theirs;
  std::vector<double> ratios;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    if (pair % 2 == 1) theirs.push_back(target.theirs(first));
    ours.push_back(value_of(our_result(device, target.name)));
    if (pair % 2 == 0) theirs.push_back(target.theirs(first));
    ratios.push_back(ours.back() / theirs.back());
  }
  const stats::Runs runs = stats::summarize_runs(ratios);
  const double margin = stats::student_above(0.025, pairs - 1) *
                        std::sqrt(runs.squares / static_cast<double>((pairs - 1) * pairs));
  const double low = std::exp(runs.mean - margin);
  const double high = std::exp(runs.mean + margin);
  const char* const unless_missed = low > target.least ? "beaten" : "level";
  fmt::print("| {} {} | {} | {}, {} | {:.2f} ({:.2f}-{:.2f}) | >= {:.2f} | {} |\n", device,
             target.name, format_rate(std::exp(stats::summarize_runs(ours).mean), first.unit),
             format_rate(std::exp(stats::summarize_runs(theirs).mean), first.unit), target.peer,
             std::exp(runs.mean), low, high, target.least,
             high < target.least ? "missed" : unless_missed);
  return high >= target.least;
}

std::vector<Target> targets_of(const formats::JsonField& device) {
  const std::string id = device["id"].text();
  if (backend_of(id) == "opencl") {
    if (run_program(std::vector<std::string>{"clpeak", "--version"}).status == 127) {
      fmt::print("| {} | | no clpeak on PATH | | | not run |\n", id);
      return {};
    }
    const std::string name = device["name"].text();
    return {{"bandwidth/read", "clpeak", 1,
             [name](const Result&) { return clpeak(name, "--global-bandwidth"); }},
            {"compute/f32", "clpeak", 1,
             [name](const Result&) { return clpeak(name, "--compute-sp"); }}};
  }
  const auto peer = [index = split(id, ':').at(1)](const char* what, Bytes arrays) {
    return [=](const Result& ours) {
      return std::stod(output_of({"cuda_peer", what, index,
                                  std::to_string(round_down(ours.footprint_bytes / arrays, 64))}));
    };
  };
  std::vector<Target> targets{{"bandwidth/copy", "`cudaMemcpyAsync`", 0.98, peer("copy", 2)},
                              {"reduce/sum", "CUB", 0.98, peer("sum", 1)}};
  if (const formats::JsonField bus = device["gpu"]["bus_rate"]; bus.given()) {
    targets.push_back({"bandwidth/read", "the bus", 0.9,
                       [rate = bus.positive()](const Result&) { return rate; }});
  }
  return targets;
}

int run_benchmarks(std::size_t pairs, const std::vector<std::string>& ids) {
  const Json found = parse_json(output_of({"cubeprobe", "devices", "--json"}));
  bool met = true;
  for (const formats::JsonField& device : formats::JsonField(found)["devices"].items()) {
    if (!device["gpu"].given() ||
        (!ids.empty() && std::ranges::count(ids, device["id"].text()) == 0))
      continue;
    for (const Target& target : targets_of(device))
      met = print_row(device["id"].text(), target, pairs) && met;
  }
  return met ? 0 : 1;
}

}  // namespace
}  // namespace cubeprobe

int main(int argc, char** argv) {
  try {
    if (argc < 2) return 2;
    return cubeprobe::run_benchmarks(
        std::max<std::size_t>(cubeprobe::parse_count(argv[1]), 2),
        argc > 2 ? cubeprobe::split(argv[2], ',') : std::vector<std::string>{});
  } catch (const std::exception& error) {
    std::ignore = std::fputs(error.what(), stderr);
    std::ignore = std::fputc('\n', stderr);
    return 5;
  }
}
