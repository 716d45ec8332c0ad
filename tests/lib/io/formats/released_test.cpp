#include "app/config/layers.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/cache.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/migration.hpp"
#include "lib/io/formats/result.hpp"
#include "lib/io/formats/saved.hpp"
#include "lib/io/words/fleet.hpp"
#include "lib/report/fingerprint.hpp"
#include "probes/engine/outcome.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::formats {
namespace {

std::filesystem::path released(const std::string& path) {
  return PROJECT_FOLDER "/tests/formats/" + path;
}

// The places of the values that `now` has lost or changed. It may have more.
std::vector<std::string> losses(const Json& stored, const Json& now) {
  std::vector<std::string> places;
  for (const Json& step : Json::diff(stored, now)) {
    if (step["op"] != "add") places.push_back(step["path"]);
  }
  return places;
}

TEST_CASE("each release's reports, baselines and verdicts open whole") {
  const std::filesystem::path file =
      released(GENERATE("1/report.json", "1/baseline.json", "1/verdict.json", "2/report.json",
                        "2/baseline.json", "2/verdict.json", "2/soak.json", "2/gpu-report.json",
                        "2/old-driver-report.json", "3/report.json", "3/baseline.json",
                        "3/verdict.json", "3/against.json", "3/soak.json", "3/gpu-report.json"));
  const Saved saved = load_saved(file).front();
  const Json written = parse_json(saved_text(saved.reports, saved.comparison));
  const std::vector<std::string> lost = losses(parse_json(read_file(file, mib)), written);
  CAPTURE(file, lost);
  CHECK(lost.empty());
}

TEST_CASE("what was added to a result since the first release is saved and read back") {
  Report report = load_saved(released("1/report.json")).front().reports.front();
  CHECK(report.results.front().version == 1);
  CHECK_FALSE(figures_of(report).load);
  report.results.front().version = 2;
  report.results.front().core_bound = true;
  report.results.push_back(
      {.id = id_of("cpu/numa/any"),
       .description = {ResultKind::cache, Subject::node_rates, "title", "table", "group", "row",
                       "column", "chart", "roof", "legend", true, true},
       .outcome = NoFigure{Cause::refused}});
  Figures& figures = figures_of(report);
  figures.scaling = present(figures.scaling);
  figures.scaling->plain_loop = Point{{1, 0}, "plain", 3e9};
  figures.load = Load{4, 3, 0.2, 0.1, Interference::cores};
  figures.pages.huge = 0.75;
  figures.pages.remote = 0.25;
  figures.doubts = evident_doubts(figures);

  const ScratchFolder folder;
  const std::string written = saved_text({&report, 1}, {});
  folder.write("report.json", written);
  Report read = load_saved(folder.path() / "report.json").front().reports.front();
  CHECK(saved_text({&read, 1}, {}) == written);
  CHECK(read.results.front().version == 2);
  CHECK(read.results.front().core_bound);
  CHECK(is_obstructed(read.results.back()));
  CHECK(read.results.back().description == report.results.back().description);
  CHECK(present(figures_of(read).plain_loop()).cpus == std::vector<CpuId>{1, 0});
  CHECK(present(figures_of(read).load).on_worker_cores == 3);
  CHECK(present(figures_of(read).load).through == Interference::cores);
  CHECK(figures_of(read).pages.huge == 0.75);
  CHECK(figures_of(read).pages.remote == 0.25);
}

TEST_CASE("a result of format 1 is presented as the second release presented it") {
  std::size_t compared = 0;
  Report report = load_saved(released("2/report.json")).front().reports.front();
  for (Result& result : report.results) {
    CAPTURE(result.id.text());
    // The first release lacked these probes.
    if (result.id.probe == "mix" || result.id.probe == "random") continue;
    result.description.legend.clear();
    CHECK(with_defaults(description_from_id(result.id), result.id) == result.description);
    ++compared;
  }
  CHECK(compared > 20);
}

// Verdicts and findings go by these fields. Titles and labels may change freely.
TEST_CASE("a result of format 1 is about what its probe now says that it is about") {
  const probes::Request request{
      .probes = split(
          "bandwidth,reduce,curve,tiled,latency,loaded-latency,numa,core-to-core,compute,launch",
          ','),
      .accesses = {"read", "dot"},
      .reductions = {.ops = {ReduceOp::max_abs, ReduceOp::min}, .shapes = {{64, 64}}}};
  std::size_t compared = 0;
  for (const probes::Step& step :
       make_plan(
           imagined_machine("pack:2 numa:1 l3:2(size=33554432) l2:2(size=1048576) core:1 pu:1"),
           request)
           .steps) {
    if (step.yardstick) continue;
    for (const Result& result : unmeasured(step)) {
      CAPTURE(result.id.text());
      const Description migrated = description_from_id(result.id);
      CHECK(migrated.kind == result.description.kind);
      CHECK(migrated.subject == result.description.subject);
      ++compared;
    }
  }
  CHECK(compared > 50);
}

TEST_CASE("a failure of format 1 gets its cause from its reason, and a later one from its field") {
  const auto failure_of = [](const Json& more) {
    Json saved{{"id", "cpu/a/b"}, {"status", "failed"}, {"unit", "B/s"}};
    saved.update(more);
    Result result;
    result_fields(Archive(JsonField(saved)), result, Trust({}));
    return present(result.no_figure()).cause;
  };
  CHECK(failure_of({{"reason", "wrong result: 3"}}) == Cause::wrong_result);
  CHECK(failure_of({{"reason", "no memory"}}) == Cause::device_error);
  CHECK(failure_of({{"reason", "a bad sum"}, {"failure", "wrong-result"}}) == Cause::wrong_result);
}

TEST_CASE("a baseline of every probe still judges a sweep that has newer ones too") {
  const std::vector<Report> baseline = load_saved(released("1/report.json")).front().reports;
  std::vector<Report> candidates = baseline;
  auto& names = std::get<std::vector<std::string>>(candidates.front().config.at("probe"));
  names.emplace_back("newer");
  CHECK(gate::judge(baseline, candidates, {}).mismatches.empty());
  names.erase(names.begin());
  CHECK_FALSE(gate::judge(baseline, candidates, {}).mismatches.empty());
}

TEST_CASE("each release's baseline still judges") {
  const std::string folder = GENERATE("1/", "2/", "3/");
  const std::vector<Report> baseline =
      load_saved(released(folder + "baseline.json")).front().reports;
  std::vector<Report> candidates = load_saved(released(folder + "verdict.json")).front().reports;
  const gate::Rules rules{.thresholds = {{"app/*", 10}}};
  CHECK(gate::judge(baseline, candidates, rules).verdict() == gate::Verdict::pass);
  figures_of(candidates.back()).fastest.value /= 100;
  CHECK(gate::judge(baseline, {&candidates.back(), 1}, rules).verdict() ==
        gate::Verdict::regression);
}

TEST_CASE("a released baseline of the user's own figures still tells code from hardware") {
  const gate::Judgement comparison =
      gate::judge(load_saved(released("2/baseline.json")).front().reports,
                  load_saved(released("2/verdict.json")).front().reports, {});
  CHECK(present(comparison.blame).culprit == gate::Culprit::code);
}

TEST_CASE("each release's caches are found under their device's fingerprint, and open whole") {
  const std::string prefix = GENERATE("1/", "2/", "2/gpu-", "3/", "3/gpu-");
  DeviceReport device =
      load_saved(released(prefix + "report.json")).front().reports.front().devices.front();
  const Json stored = parse_json(read_file(released(prefix + "cache.json"), mib));
  const ScratchFolder folder;
  folder.write(fmt::format("{}-{}.cache.json", device.gpu ? "cuda" : "cpu", device.fingerprint),
               dump_json(stored));
  device.fingerprint = device.gpu ? gpu_fingerprint(*device.gpu)
                                  : cpu_fingerprint(device.machine, device.conditions);
  Json entries;
  const CacheFolder cache(folder.path(), [](const std::string&) {});
  const Cached cached = cache.load(device);
  for (const auto& [id, entry] : cached.calibration)
    entries[id.text().substr(device.gpu ? device.id.size() + 1 : 0)] = entry_to_json(entry);
  const std::vector<std::string> lost = losses(stored["entries"], entries);
  CAPTURE(prefix, lost);
  CHECK(lost.empty());
  Json programs;
  for (const auto& [name, program] : cached.programs) programs[name] = program_to_json(program);
  CHECK(losses(stored.value("programs", Json()), programs).empty());
}

TEST_CASE("a config of the third release means what it did") {
  const app::Settings settings = app::resolve_settings({}, released("3/config.json"));
  CHECK(settings.command.name == "llm");
  CHECK(settings.command.timeout == Seconds(90));
  CHECK(present(settings.command.figure).find_in("tg32 | 20.5 ± 0.1") == 20.5);
}

TEST_CASE("a config of format 1 means what it did") {
  const app::Settings settings = app::resolve_settings({}, released("1/config.json"));
  CHECK(settings.request.accesses == std::vector<std::string>{"read", "triad"});
  CHECK(settings.request.reductions.shapes == std::vector<Dims>{{64, 4096}});
  CHECK(settings.request.budget == Seconds(4));
  CHECK(settings.gate.rules.floors.at("cpu/bandwidth/read").value == 1e9);
  CHECK(settings.outputs.back().format->name == "prometheus");
  CHECK(settings.fleet.max_age == std::chrono::days(7));
  CHECK(settings.query.bytes == 24 * mib);
}

TEST_CASE("a config of the second release means what it did") {
  const app::Settings settings = app::resolve_settings({}, released("2/config.json"));
  CHECK(settings.request.probes == std::vector<std::string>{"mix", "random"});
  CHECK(settings.request.time_limit == Seconds(30));
  CHECK(settings.request.duration == std::chrono::hours(2));
  CHECK(settings.gate.rules.learns);
  CHECK(settings.gate.metrics.at("ingest").value == 40e3);
  CHECK(settings.gate.rules.floors.at("cpu/random/*").value == 100e6);
  CHECK(settings.query.working_set == 24 * mib);
  CHECK(settings.query.seconds == Seconds(0.5));
  CHECK(settings.query.tuned);
  CHECK(settings.query.bind);
  CHECK(settings.details);
  CHECK(settings.sysroot == "/host");
}

TEST_CASE("each release's roll still names the node that was missing") {
  const std::array roll{released(GENERATE("1/run.roll", "2/run.roll", "3/run.roll"))};
  const fleet::Fleet fleet = load_fleet(roll).judge({});
  REQUIRE(fleet.count(fleet::Health::missing) == 2);
  CHECK(words::reasons_of(fleet.nodes.back()).front() ==
        "in the last fleet run, nothing came from it");
}

}  // namespace
}  // namespace cubeprobe::formats
