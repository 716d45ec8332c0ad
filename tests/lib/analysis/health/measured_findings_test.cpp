#include <random>
#include <sstream>

#include "lib/analysis/fleet/inventory.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/migration.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::health {
namespace {

using Cells = std::vector<std::vector<std::optional<double>>>;

Report report_with(const std::string& id, const std::string& machine, Charts charts,
                   bool guest = false) {
  Report report = report_of(std::array{1e9});
  DeviceReport& cpu = report.devices.front();
  cpu.machine = imagined_machine(machine);
  cpu.platform = {.hypervisor = guest ? std::optional("KVM") : std::nullopt};
  report.results.front().id = id_of(id);
  report.results.front().description.subject = formats::description_from_id(id_of(id)).subject;
  figures_of(report).charts = std::move(charts);
  figures_of(report).sampling.count = 10;
  return report;
}

Charts square(const Cells& cells, const std::string& unit) {
  Matrix::Side side;
  while (side.ids.size() < cells.size()) side.ids.push_back(static_cast<unsigned>(side.ids.size()));
  return {.matrix = Matrix{side, side, unit, false, cells}};
}

std::string verdict_on(const Report& report) {
  std::vector<std::string> found;
  for (const Finding& each : findings_of(report))
    found.push_back(fmt::format("{} {}", name_of(each.severity), each.id));
  return joined(found);
}

// The rows of numbers after the line of Intel MLC's output that has `title`.
Cells mlc_matrix(const std::string& output, const std::string& title, double scale) {
  Cells cells;
  for (const std::string& line : split(output.substr(output.find(title)), '\n')) {
    std::istringstream words(line);
    if (unsigned node = 0; words >> node) {
      cells.emplace_back();
      for (double value = 0; words >> value;) cells.back().emplace_back(value * scale);
    } else if (!cells.empty()) {
      break;
    }
  }
  for (auto& row : cells) row.resize(cells.size());
  return cells;
}

TEST_CASE("real servers' NUMA matrices give no finding, until a node is slowed") {
  const std::filesystem::path folder = real_topologies() / "../real/mlc";
  if (!std::filesystem::exists(folder)) SKIP("the checkout has no measurements of real servers");
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    CAPTURE(file.path());
    const std::string output = read_system_file(file);
    for (const auto& [id, title, unit, scale] :
         {std::tuple("cpu/numa/latency", "idle latencies", "s", 1e-9),
          std::tuple("cpu/numa/bandwidth", "Bandwidths between nodes", "B/s", 1e6)}) {
      Cells cells = mlc_matrix(output, title, scale);
      const std::string machine = fmt::format("numa:{} core:2 pu:1", cells.size());
      CHECK(verdict_on(report_with(id, machine, square(cells, unit))).empty());
      cells[1][1] = present(cells[1][1]) * (scale < 1 ? 1.4 : 0.7);
      CHECK(verdict_on(report_with(id, machine, square(cells, unit))) == "fault slow-numa-node");
    }
  }
}

TEST_CASE("a slow node is held against the hardware only if it is like the others, and quiet") {
  const Charts matrix = square({{100e9, 40e9}, {40e9, 78e9}}, "B/s");
  const char* const id = "cpu/numa/bandwidth";
  Report report = report_with(id, "numa:2 core:4 pu:1", matrix);
  CHECK(verdict_on(report) == "fault slow-numa-node");
  figures_of(report).fastest.cpus = {0, 1, 2, 3, 4, 5};
  CHECK(verdict_on(report).empty());
  report = report_with(id, "numa:2 core:4 pu:1", matrix);
  figures_of(report).doubts.add(Doubt::busy);
  CHECK(verdict_on(report).empty());
  CHECK(verdict_on(report_with(id, "numa:2 core:4 pu:1", matrix, true)).empty());
}

// A lower triangle of nanoseconds, cut to its first `count` CPUs.
Charts core_to_core(const std::filesystem::path& file, std::size_t count) {
  Cells cells(count, Cells::value_type(count));
  const std::vector<std::string> lines = split(read_file(file, 4 * mib), '\n');
  for (std::size_t row = 1; row < count; ++row) {
    const std::vector<std::string> times = split(lines[row], ',');
    for (std::size_t column = 0; column < row; ++column)
      cells[row][column] = cells[column][row] = std::stod(times[column]) * 1e-9;
  }
  return square(cells, "s");
}

TEST_CASE("real core-to-core matrices show a guest's false cache, and only that") {
  const std::filesystem::path folder = real_topologies() / "../real/core-to-core";
  if (!std::filesystem::exists(folder)) SKIP("the checkout has no measurements of real servers");
  struct Real {
    const char* file;
    std::size_t clusters;  // The matrix is cut to these, of this many CPUs each.
    std::size_t cpus;
  };
  for (const auto& [file, clusters, cpus] :
       {Real{"epyc-7r13.csv", 6, 8}, Real{"epyc-7742-2s.csv", 8, 4},
        Real{"xeon-6242-2s.csv", 2, 16}, Real{"ryzen-7950x.csv", 2, 16},
        Real{"graviton3.csv", 1, 64}, Real{"core-i9-12900k.csv", 1, 24}}) {
    CAPTURE(file);
    const Charts matrix = core_to_core(folder / file, clusters * cpus);
    const auto claiming = [&](std::size_t caches, std::size_t cores) {
      return verdict_on(report_with("cpu/core-to-core/latency",
                                    fmt::format("l3:{}(size=32MiB) core:{} pu:1", caches, cores),
                                    matrix, true));
    };
    CHECK(claiming(clusters, cpus).empty());
    CHECK(claiming(1, clusters * cpus) == (clusters > 1 ? "note cache-not-shared" : ""));
  }
}

Report soak_of(double seconds, double noise, const std::function<double(double)>& level,
               std::uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Series series{"memory", time_axis(), {"bandwidth", "B/s"}};
  for (int at = 1; at <= 120; ++at) {
    const double time = seconds * at / 120;
    series.points.push_back({time, 1e11 * level(time) * std::exp(noise * normal(random))});
  }
  Report report = report_with("cpu/soak/memory", "core:2 pu:1", {.series = series});
  report.config["duration"] = fmt::format("{}s", seconds);
  report.measure_time = Seconds(seconds);
  return report;
}

TEST_CASE("a soak fails for a decline that lasts, and not for a dip, noise or an early boost") {
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    const auto fails = [&](double seconds, const std::function<double(double)>& level) {
      return outcome_of(soak_of(seconds, 0.03, level, seed)) == ExitCode::hardware_fault;
    };
    CHECK(!fails(3600, [](double) { return 1.0; }));
    CHECK_FALSE(fails(3600, [](double time) { return time > 1000 && time < 2000 ? 0.5 : 1; }));
    CHECK_FALSE(fails(300, [](double time) { return time < 56 ? 1.3 : 1; }));
    CHECK_FALSE(fails(120, [](double time) { return time < 56 ? 1.25 : 1; }));
    CHECK(fails(3600, [](double time) { return time > 2400 ? 0.85 : 1; }));
    CHECK(fails(3600, [](double time) { return time > 400 ? 0.8 : 1; }));
    CHECK(fails(3600, [](double time) { return 1 - time / 14000; }));
  }
  CHECK(verdict_on(soak_of(
            3600, 0, [](double time) { return time > 900 && time < 3000 ? 0.4 : 1; }, 0)) ==
        "warning temporary-decline");
  Report busy = soak_of(3600, 0, [](double time) { return time > 2400 ? 0.5 : 1; }, 0);
  figures_of(busy).doubts.add(Doubt::busy);
  CHECK(verdict_on(busy) == "warning sustained-decline");
}

TEST_CASE("a GPU's soak fails for more of a decline than warming up explains") {
  const auto fault = [](double kept) {
    Report report = soak_of(3600, 0.01, [=](double time) { return time > 900 ? kept : 1; }, 0);
    report.devices.push_back({.id = "cuda:3", .gpu = GpuFacts{}});
    report.results.front().id = id_of("cuda:3/soak/memory");
    return decisive_fault(findings_of(report), true);
  };
  CHECK_FALSE(fault(0.88));
  CHECK(present(fault(0.8)).evidence.starts_with("Measured: cuda:3 "));
}

Report with_governor(double value, const char* governor) {
  Report report = report_of(std::array{value});
  report.devices.front().conditions.governor = governor;
  report.devices.front().platform = {.scaling = {"acpi-cpufreq"}};
  return report;
}

TEST_CASE("a slow pair of GPUs is found, unless the design has as many for every GPU") {
  const auto is_found = [](const std::function<bool(unsigned, unsigned)>& is_slow) {
    Matrix matrix{.unit = "B/s"};
    for (unsigned from = 0; from < 8; ++from) {
      matrix.rows.ids.push_back(from);
      matrix.values.emplace_back(8);
      for (unsigned to = 0; to < 8; ++to) {
        if (to != from)
          matrix.values[from][to] = is_slow(from, to) || is_slow(to, from) ? 20e9 : 200e9;
      }
    }
    matrix.columns = matrix.rows;
    const Result copies{.id = {"cuda:0", "transfer", "between-gpus"},
                        .description = {ResultKind::transfer},
                        .outcome = Figures{.charts = {.matrix = matrix}}};
    return !health::findings_of({.results = {copies}}).empty();
  };
  CHECK(is_found([](unsigned from, unsigned to) { return from == 2 && to == 5; }));
  CHECK(is_found([](unsigned from, unsigned) { return from == 7; }));
  CHECK(!is_found([](unsigned, unsigned) { return false; }));
  // Two sockets; bridged pairs; and a cube mesh.
  CHECK(!is_found([](unsigned from, unsigned to) { return from / 4 != to / 4; }));
  CHECK(!is_found([](unsigned from, unsigned to) { return from / 2 != to / 2; }));
  CHECK(!is_found(
      [](unsigned from, unsigned to) { return from / 4 != to / 4 && from % 4 != to % 4; }));
}

TEST_CASE("a regression comes with the findings that its baseline lacks") {
  const auto causes = [](const char* before, double value) {
    const std::vector baseline(6, with_governor(100, before));
    return gate::judge(baseline, std::array{with_governor(value, "powersave")}, {}).causes;
  };
  REQUIRE(causes("performance", 50).size() == 1);
  CHECK(causes("performance", 50).front().id == "power-saving-governor");
  CHECK(causes("performance", 100).empty());
  CHECK(causes("powersave", 50).empty());
}

TEST_CASE("a slow node comes with the findings that its twins lack, and a failed soak fails it") {
  fleet::FleetInventory inventory;
  for (int at = 0; at < 12; ++at) {
    Report report =
        at == 0 ? with_governor(50, "powersave") : with_governor(100 + at, "performance");
    report.host = fmt::format("n{}", at);
    report.devices.front().conditions.transparent_huge_pages = "never";
    inventory.add(fleet::node_of(report));
  }
  inventory.add(
      fleet::node_of(soak_of(3600, 0, [](double time) { return time > 2400 ? 0.5 : 1; }, 0)));
  const fleet::Fleet judged = inventory.judge({.now = std::time(nullptr)});
  CHECK(judged.nodes[0].health() == fleet::Health::failed);
  CHECK(judged.nodes[0].findings.at(0).id == "sustained-decline");
  CHECK(judged.nodes[1].host == "n0");
  REQUIRE(judged.nodes[1].findings.size() == 1);
  CHECK(judged.nodes[1].findings.front().id == "power-saving-governor");
}

}  // namespace
}  // namespace cubeprobe::health
