#include "lib/analysis/fleet/inventory.hpp"

#include <random>

#include "lib/base/timestamp.hpp"
#include "lib/io/words/fleet.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe::fleet {
namespace {

using Hosts = std::set<std::string>;

// Named n0, n1, ..., with five rates round 100 GB/s.
std::vector<Run> simulated_nodes(std::size_t count, double spread = 0.01, unsigned seed = 1) {
  std::mt19937 chance(seed);
  std::normal_distribution<double> noise(1, spread);
  std::vector<Run> nodes(count, node_of(report_of(std::vector<double>(5, 1e11))));
  for (std::size_t at = 0; at < count; ++at) {
    nodes[at].host = fmt::format("n{}", at);
    for (Observation& figure : nodes[at].results) figure.value *= noise(chance);
  }
  return nodes;
}

FleetInventory census_of(const std::vector<Run>& nodes) {
  FleetInventory inventory;
  for (const Run& node : nodes) inventory.add(node);
  return inventory;
}

Fleet judged(const std::vector<Run>& nodes, Expectations expected = {}) {
  expected.now = parse_timestamp("2026-06-01T00:00:00Z");
  return census_of(nodes).judge(expected);
}

Hosts hosts_that_are(Health health, const Fleet& fleet) {
  Hosts hosts;
  for (const NodeVerdict& node : fleet.nodes) {
    if (node.health() == health) hosts.insert(node.host);
  }
  return hosts;
}

TEST_CASE(
    "of 2,000 nodes with 2% spread, all 10 that are 15% slow are found, and at most 1 other") {
  const unsigned seed = GENERATE(range(0U, 20U));
  std::vector<Run> nodes = simulated_nodes(2000, 0.02, seed);
  for (std::size_t at = 0; at < 10; ++at) nodes[at * 199].results[at % 5].value *= 0.85;
  Hosts slow = hosts_that_are(Health::slow, judged(nodes));
  for (std::size_t at = 0; at < 10; ++at) CHECK(slow.erase(nodes[at * 199].host) == 1);
  CHECK(slow.size() <= 1);
}

TEST_CASE("a healthy fleet of any size rarely has an outlier, even with no threshold") {
  const std::size_t size = GENERATE(5U, 6U, 7U, 10U, 30U, 200U);
  std::size_t alarms = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    alarms +=
        judged(simulated_nodes(size, 0.02, seed), {.rules = {.thresholds = {}}}).outliers.empty()
            ? 0U
            : 1U;
  }
  CHECK(alarms <= 8);
}

TEST_CASE("slow nodes don't hide each other, and a small group shows one") {
  const auto [size, slow] = GENERATE(std::pair(5U, 1U), std::pair(8U, 1U), std::pair(8U, 2U),
                                     std::pair(20U, 6U), std::pair(100U, 40U));
  std::vector<Run> nodes = simulated_nodes(size);
  for (std::size_t at = 0; at < slow; ++at) nodes[at].results[2].value *= 0.7;
  const Fleet fleet = judged(nodes);
  CHECK(fleet.outliers.size() == slow);
  CHECK(fleet.outliers.front().change() == Approx(-0.3).margin(0.03));
  CHECK(fleet.exit_code() == ExitCode::hardware_fault);
}

TEST_CASE("only what is worse counts, by more than the threshold, and the worst comes first") {
  std::vector<Run> nodes = simulated_nodes(50, 1e-4);
  for (Run& node : nodes) node.results[0].higher_is_better = false;
  nodes[1].results[0].value *= 0.5;
  nodes[2].results[1].value *= 2;
  nodes[3].results[1].value *= 0.96;
  nodes[4].results[1].value *= 0.9;
  nodes[5].results[0].value *= 1.5;
  const Fleet fleet = judged(nodes);
  CHECK(hosts_that_are(Health::slow, fleet) == Hosts{"n4", "n5"});
  CHECK(fleet.nodes.front().host == "n5");
  CHECK(hosts_that_are(Health::slow, judged(nodes, {.rules = {.thresholds = {{"*", 0.2}}}})) ==
        Hosts{"n5"});
}

TEST_CASE("a node with less hardware is named among its twins, and those with more are a group") {
  std::vector<Run> nodes = simulated_nodes(20);
  nodes[0].hardware[0].installed_cpus = nodes[0].hardware[0].usable_cpus =
      nodes[0].hardware[0].workers = 4;
  nodes[1].hardware[0].memory -= 8 * gib;
  nodes[2].hardware[0].memory -= 20 * mib;
  for (std::size_t at = 14; at < 20; ++at) nodes[at].hardware[0].memory *= 4;
  const Fleet fleet = judged(nodes);
  CHECK(hosts_that_are(Health::degraded, fleet) == Hosts{"n0", "n1"});
  CHECK_THAT(words::reasons_of(fleet.nodes[0])[0], mentions("4 usable CPUs, its twins have 8"));
  REQUIRE(fleet.groups.size() == 2);
  CHECK(fleet.groups[0].nodes == 14);
  CHECK(hosts_that_are(Health::degraded, judged({nodes[1], nodes[3]})) == Hosts{"n1"});
}

TEST_CASE("a node that was confined to some CPUs is inconclusive, however slow") {
  const std::vector<Run> whole = simulated_nodes(20);
  std::vector<Run> nodes = whole;
  const auto confine = [](Run& node) {
    node.hardware[0].usable_cpus = node.hardware[0].workers = 2;
    node.results[0].value /= 4;
    node.results[1].no_figure = NoFigure{Cause::not_applicable};
  };
  confine(nodes[3]);
  CHECK(words::summary_of(judged(nodes)) == "20 nodes: 1 inconclusive, 19 ok.");
  std::ranges::for_each(nodes, confine);
  CHECK(judged(nodes, {.baseline = whole}).count(Health::inconclusive) == 20);
}

TEST_CASE("a node that lost its GPU is named, and models and methods are judged apart") {
  std::vector<Run> nodes = simulated_nodes(18);
  for (std::size_t at = 1; at < 6; ++at) {
    nodes[at].hardware.push_back({.id = "cuda:0", .name = "G"});
  }
  for (std::size_t at = 6; at < 18; ++at) {
    at < 12 ? void(nodes[at].hardware[0].name = "Model B") : void(nodes[at].method = 2);
    nodes[at].results[0].value /= 2;
  }
  const Fleet fleet = judged(nodes);
  CHECK(fleet.groups.size() == 3);
  CHECK(hosts_that_are(Health::degraded, fleet) == Hosts{"n0"});
  CHECK(fleet.count(Health::ok) == 17);
}

TEST_CASE("a busy node is neither slow nor ok, and a failed or absent result never passes") {
  std::vector<Run> nodes = simulated_nodes(20);
  nodes[0].results[0].doubts = nodes[1].results[0].doubts = {Doubt::busy};
  nodes[0].results[0].value /= 2;
  nodes[2].results[1].no_figure = NoFigure{Cause::device_error};
  nodes[3].results[1].no_figure = NoFigure{Cause::not_applicable};
  nodes[4].results.pop_back();
  nodes[5].results[0].footprint_bytes = mib;
  nodes[5].results[0].exceeds_cache = false;
  const Fleet fleet = judged(nodes);
  CHECK(hosts_that_are(Health::inconclusive, fleet) == Hosts{"n0", "n1"});
  CHECK(hosts_that_are(Health::failed, fleet) == Hosts{"n2"});
  CHECK(hosts_that_are(Health::degraded, fleet) == Hosts{"n3", "n4"});
  CHECK(hosts_that_are(Health::not_comparable, fleet) == Hosts{"n5"});
  CHECK(fleet.outliers.empty());
}

TEST_CASE("a node that was denied the right pages is in doubt, and neither slow nor degraded") {
  std::vector<Run> nodes = simulated_nodes(20);
  for (Run& node : nodes) node.results[0].pages.huge = 1;
  const std::vector<Run> baseline = nodes;
  nodes[0].results[0].no_figure = NoFigure{Cause::withheld};
  nodes[1].results[0].doubts = {Doubt::wrong_pages};
  nodes[2].results[0].pages.huge = 0;
  for (const std::size_t at : {1U, 2U, 3U}) nodes[at].results[0].value /= 2;
  const Fleet fleet = judged(nodes);
  CHECK(hosts_that_are(Health::inconclusive, fleet) == Hosts{"n0", "n1", "n2"});
  CHECK(hosts_that_are(Health::slow, fleet) == Hosts{"n3"});

  nodes = baseline;
  for (Run& node : nodes) {
    node.results[0].pages.huge = 0;
    node.results[0].value /= 2;
  }
  CHECK(judged(nodes, {.baseline = baseline}).count(Health::inconclusive) == 20);
}

TEST_CASE("nodes are compared only in the results that they have in one version") {
  const std::vector<Run> old = simulated_nodes(20);
  std::vector<Run> nodes = old;
  for (Run& node : std::span(nodes).subspan(2)) {
    node.results[0].version = 2;
    node.results[0].value *= 4;
  }
  nodes[1].results[1].value /= 2;
  nodes[2].results[0].value /= 2;
  const Fleet fleet = judged(nodes, {.baseline = old});
  CHECK(hosts_that_are(Health::slow, fleet) == Hosts{"n1", "n2"});
  CHECK(fleet.count(Health::ok) == 18);
  const Group& group = fleet.groups.at(0);
  REQUIRE(group.record_again.results.size() == 1);
  CHECK(group.record_again.results.front().name == "r0");
  CHECK(group.record_again.older_hosts == Hosts{"n0", "n1"});
  CHECK_THAT(words::remarks_on(group).at(0), mentions("Record the baseline and n0, n1 again"));

  nodes.erase(nodes.begin(), nodes.begin() + 3);
  std::vector<Run> extended = old;
  extended.push_back(nodes.front());
  CHECK(judged(nodes, {.baseline = extended}).groups.at(0).record_again.results.empty());

  for (Run& node : nodes) node.results[0].no_figure = NoFigure{Cause::not_applicable};
  CHECK(judged(nodes, {.baseline = old}).verdict() == gate::Verdict::pass);
  for (Observation& figure : nodes[0].results) figure.version = 3;
  CHECK(hosts_that_are(Health::not_comparable, judged(nodes)) == Hosts{"n3"});
}

TEST_CASE("a node whose memory is busy is still judged by its core-bound results") {
  const auto health = [](Interference through) {
    Report pod = report_of(std::vector<double>(5, 1e11));
    pod.results[0].core_bound = true;
    figures_of(pod).fastest.value /= 2;
    for (const std::size_t at : {1U, 2U, 3U}) {
      figures_of(pod, at).doubts.add(Doubt::busy);
      figures_of(pod, at).load = Load{.through = through};
    }
    std::vector<Run> nodes = simulated_nodes(20);
    nodes.push_back(node_of(pod));
    return judged(nodes).nodes.front().health();
  };
  CHECK(health(Interference::memory) == Health::slow);
  CHECK(health(Interference::cores) == Health::inconclusive);
}

TEST_CASE("a uniformly slow delivery shows only against a baseline or a floor") {
  const std::vector<Run> baseline = simulated_nodes(GENERATE(1U, 10U), 0.005, 7);
  std::vector<Run> nodes = simulated_nodes(200, 0.02);
  CHECK(judged(nodes, {.baseline = baseline}).verdict() == gate::Verdict::pass);
  for (Run& node : nodes) node.results[0].value *= 0.87;
  CHECK(judged(nodes).verdict() == gate::Verdict::pass);
  const Fleet fleet = judged(nodes, {.baseline = baseline});
  CHECK(fleet.count(Health::slow) == 200);
  CHECK(fleet.outliers.front().limit.against == Against::baseline);
  CHECK(judged(nodes, {.rules = {.floors = {{"*", {9.4e10, "b/s"}}}}}).count(Health::slow) == 200);
  for (Run& node : nodes) node.hardware[0].memory /= 2;
  CHECK(judged(nodes, {.baseline = baseline}).count(Health::degraded) == 200);
  for (Run& node : nodes) node.hardware[0].name = "Model B";
  CHECK(judged(nodes, {.baseline = baseline}).exit_code() == ExitCode::not_comparable);
}

TEST_CASE("what can't be judged is inconclusive: too few twins, or too much spread") {
  const Fleet few = judged(simulated_nodes(4));
  CHECK(few.groups[0].too_small);
  CHECK(few.exit_code() == ExitCode::inconclusive);
  CHECK(judged(simulated_nodes(4), {.baseline = simulated_nodes(10)}).verdict() ==
        gate::Verdict::pass);
  CHECK(judged(simulated_nodes(50, 0.1), {.rules = {.must_detect = 0.2}}).verdict() ==
        gate::Verdict::inconclusive);
  CHECK(judged(simulated_nodes(50, 0.01), {.rules = {.must_detect = 0.2}}).verdict() ==
        gate::Verdict::pass);
}

TEST_CASE("the newest word on a host counts: a report, its age, or a run that it missed") {
  std::vector<Run> nodes = simulated_nodes(10);
  FleetInventory inventory = census_of(nodes);
  for (Run& node : nodes) node.created_at = "2026-01-10T00:00:00Z";
  for (std::size_t at = 1; at < 10; ++at) inventory.add(nodes[at]);
  nodes[1].results[0].value /= 2;
  nodes[1].created_at = "2026-01-09T00:00:00Z";
  inventory.add(nodes[1]);
  inventory.add(Roll{"2026-01-05T00:00:00Z", {{"n2", NodeOutcome::timed_out, "late"}}});
  inventory.add(
      Roll{"2026-01-11T00:00:00Z",
           {{"n3", NodeOutcome::failed, "dead"}, {"n4", NodeOutcome::inconclusive, "partial"}}});
  const Fleet fleet = inventory.judge({.hosts = parse_hosts("N5.example n99 n99"),
                                       .max_age = std::chrono::days(7),
                                       .now = parse_timestamp("2026-01-12T00:00:00Z")});
  CHECK(hosts_that_are(Health::stale, fleet) == Hosts{"n0"});
  CHECK(hosts_that_are(Health::missing, fleet) == Hosts{"n3", "n99"});
  CHECK(hosts_that_are(Health::inconclusive, fleet) == Hosts{"n4"});
  CHECK(words::summary_of(fleet) == "11 nodes: 2 missing, 1 stale, 1 inconclusive, 7 ok.");
}

TEST_CASE("what may well be slow never passes: two of five, a majority, or the one with more") {
  const auto halved = [](std::size_t size, std::size_t slow) {
    std::vector<Run> nodes = simulated_nodes(size, 0.02);
    for (std::size_t at = 0; at < slow; ++at) nodes[at].results[0].value /= 2;
    return nodes;
  };
  CHECK(hosts_that_are(Health::ok, judged(halved(5, 2))) == Hosts{"n2", "n3", "n4"});
  CHECK(judged(halved(20, 12)).verdict() == gate::Verdict::inconclusive);
  std::vector<Run> nodes = halved(20, 1);
  nodes[0].hardware[0].memory *= 2;
  CHECK(hosts_that_are(Health::slow, judged(nodes)) == Hosts{"n0"});
  nodes = halved(11, 0);
  for (std::size_t at = 0; at < 6; ++at) nodes[at].hardware[0].memory /= 2;
  CHECK(judged(nodes).count(Health::inconclusive) == 6);
}

TEST_CASE("a healthy group of any size is seldom even in doubt") {
  const std::size_t size = GENERATE(5U, 8U, 30U);
  std::size_t passes = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    passes += judged(simulated_nodes(size, 0.02, seed)).verdict() == gate::Verdict::pass ? 1U : 0U;
  }
  CHECK(passes >= 196);
}

TEST_CASE("a host is one under all its names, and no old, lost or future word on it passes") {
  std::vector<Run> nodes = simulated_nodes(10);
  nodes[0].host = "n0.example.org";
  nodes[2].created_at = "2999-01-01T00:00:00Z";
  FleetInventory inventory = census_of(nodes);
  nodes[1].host = "N1.example.org";
  nodes[1].created_at = "2025-01-01T00:00:00Z";
  nodes[1].results[0].value /= 2;
  inventory.add(nodes[1]);
  inventory.add(Roll{"2026-01-02T00:00:00Z",
                     {{"n0", NodeOutcome::silent, "nothing"},
                      {"retired", NodeOutcome::silent, "nothing"},
                      {"n3", NodeOutcome::reported, "", "n3.json", "", "2026-01-01T23:59:00Z"},
                      {"n4", NodeOutcome::reported, "", "n4.json", "n4-ib", nodes[4].created_at}}});
  const Fleet fleet = inventory.judge(
      {.hosts = parse_hosts("n0\nn4-ib"), .now = parse_timestamp("2026-06-01T00:00:00Z")});
  CHECK(words::summary_of(fleet) == "10 nodes: 2 missing, 1 inconclusive, 7 ok.");
  CHECK(hosts_that_are(Health::missing, fleet) == Hosts{"n0", "n3"});
}

TEST_CASE("settings that differ within a group are listed, and accuse nobody") {
  std::vector<Run> nodes = simulated_nodes(10);
  nodes[7].settings["governor"] = "powersave";
  const Fleet fleet = judged(nodes);
  CHECK(words::remarks_on(fleet.groups[0]) ==
        std::vector<std::string>{"Differs: governor is performance on 9 nodes; powersave on n7."});
  CHECK(fleet.verdict() == gate::Verdict::pass);
}

}  // namespace
}  // namespace cubeprobe::fleet
