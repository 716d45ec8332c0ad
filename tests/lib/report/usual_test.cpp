#include "lib/report/usual.hpp"

#include "lib/analysis/health/findings.hpp"
#include "lib/report/data_tables.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

DeviceReport milan_with(std::size_t cores, std::size_t threads = 1) {
  return {.id = "cpu",
          .machine = imagined_machine(fmt::format("pack:1 numa:1 core:{} pu:{}", cores, threads)),
          .conditions = {.cpu_signature = "AuthenticAMD-25-1-1"}};
}

TEST_CASE("a usual rate goes by the cores that can be used, and lies between the table's rows") {
  const auto median = [](const DeviceReport& cpu) { return present(usual_read_of(cpu)).median; };
  CHECK(median(milan_with(16)) < median(milan_with(20)));
  CHECK(median(milan_with(20)) < median(milan_with(24)));
  CHECK(median(milan_with(16, 2)) == median(milan_with(16)));
  DeviceReport pod = milan_with(64);
  pod.machine.limits.quota = {2, Seconds(0.1)};
  CHECK(median(pod) == median(milan_with(2)));
  CHECK(!usual_read_of(milan_with(512)));
  DeviceReport desktop = milan_with(8);
  desktop.name = "AMD Ryzen 7 1700";
  desktop.conditions.cpu_signature = "AuthenticAMD-23-1-1";
  CHECK(!usual_read_of(desktop));
}

TEST_CASE("a read under the usual range is a note, if it had all the cores and no doubt") {
  const DeviceReport cpu = milan_with(2);
  const double low = present(usual_read_of(cpu)).low;
  const auto findings = [&](double value, std::size_t workers, Doubts doubts = {}) {
    const Result read{
        .id = {"cpu", "bandwidth", "read"},
        .description = {.subject = Subject::memory_read},
        .exceeds_cache = true,
        .outcome = Figures{.fastest = {.value = value, .workers = workers}, .doubts = doubts}};
    return health::findings_of({.devices = {cpu}, .results = {read}});
  };
  REQUIRE(findings(0.9 * low, 2).size() == 1);
  CHECK(findings(0.9 * low, 2).front().severity == Severity::note);
  CHECK(findings(1.01 * low, 2).empty());
  CHECK(findings(0.5 * low, 1).empty());
  CHECK(findings(0.5 * low, 2, {Doubt::busy}).empty());
}

TEST_CASE("every row of the table of CPU families is possible") {
  const std::set<std::string> checks{"linux", "model", "slots", "no"};
  for (const DataRow& row : data_rows("cpu-families")) {
    CAPTURE(row.text("signature"), row.text("name"));
    CHECK(row.count("enough") <= row.count("channels"));
    CHECK(std::max(row.count("least"), row.count("shared")) <= row.count("top"));
    CHECK(checks.contains(row.text("checked")));
  }
}

}  // namespace
}  // namespace cubeprobe
