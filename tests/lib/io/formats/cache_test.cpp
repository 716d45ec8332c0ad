#include <fcntl.h>
#include <sys/file.h>

#include "lib/base/files.hpp"
#include "lib/base/json.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::formats {
namespace {

struct CacheFixture {
  ScratchFolder folder;
  std::string warnings;
  CacheFolder cache{folder.path(), [this](const std::string& text) { warnings += text; },
                    std::chrono::milliseconds(20)};
  DeviceReport cpu{.id = "cpu",
                   .name = "imagined",
                   .fingerprint = "0123456789abcdef",
                   .machine = imagined_machine("pu:4")};

  static Report report_of(const std::string& id, Figures figures = {}, bool exceeds_cache = true) {
    if (figures.fastest.cpus.empty()) figures.fastest = {{0, 1, 2, 3}, "wide", 40};
    if (figures.source == Source::forced) figures.source = Source::search;
    figures.sampling.span = Seconds(1);
    figures.scaling = {.shapes = {figures.fastest},
                       .saturating = {{0, 1}, "narrow", 39},
                       .plain_loop = figures.scaling.value_or(Scaling{}).plain_loop};
    return {.created_at = "then",
            .results = {{.id = {"cpu", "bandwidth", id},
                         .unit = "B/s",
                         .exceeds_cache = exceeds_cache,
                         .outcome = figures}}};
  }
  void store(const Report& report) const {
    const std::string before = read_system_file(cache.file_of(cpu));
    const bool stored = cache.store(report, cpu);
    REQUIRE((stored || read_system_file(cache.file_of(cpu)) == before));
  }
  [[nodiscard]] CacheEntry entry() const {
    return cache.load(cpu).calibration.at(id_of("cpu/bandwidth/read"));
  }
  [[nodiscard]] std::string text() const { return read_file(cache.file_of(cpu), mib); }
  void replace(const std::string& content) const { folder.write(cache.file_of(cpu), content); }
};

TEST_CASE_METHOD(CacheFixture,
                 "an entry is reused only under the circumstances that it was found in") {
  cpu.conditions = {.governor = "performance", .power_source = "mains"};
  store(report_of("read"));
  CHECK(entry().fastest.workers == 4);
  CHECK(entry().saturating.variant == "narrow");
  CHECK(reusable(entry(), {"mains", "performance", true}));
  CHECK_FALSE(reusable(entry(), {"battery", "performance", true}));
  CHECK_FALSE(reusable(entry(), {"mains", "powersave", true}));
  CHECK_FALSE(reusable(entry(), {"mains", "performance", false}));
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(CacheFixture, "a provisional search only fills an empty entry") {
  store(report_of("read", {.provisional = true}));
  CHECK_FALSE(reusable(entry(), entry().circumstances));
  store(report_of("read"));
  const std::string sound = text();
  store(report_of("read", {.fastest = {{0}, "other", 1}, .provisional = true}));
  store(report_of("read", {.fastest = {{0}, "other", 99}}, false));
  store(
      {.results = {{.id = id_of("cpu/bandwidth/read"), .outcome = NoFigure{Cause::device_error}}}});
  CHECK(text() == sound);
  CHECK(reusable(entry(), entry().circumstances));
}

TEST_CASE_METHOD(CacheFixture, "an entry keeps the workers of a plain loop") {
  store(report_of("read"));
  CHECK_FALSE(entry().plain_loop);
  store(report_of("read", {.source = Source::cache,
                           .scaling = Scaling{.plain_loop = Point{{0, 1, 2}, "plain", 30}}}));
  CHECK(present(entry().plain_loop).workers == 3);
  CHECK(present(entry().plain_loop).value == 30);
}

TEST_CASE_METHOD(CacheFixture, "an entry never outranks a result of another version") {
  store(report_of("read"));
  Report next = report_of("read", {.fastest = {{0}, "other", 1}, .provisional = true}, false);
  next.results.front().version = 2;
  store(next);
  CHECK(entry().version == 2);
  CHECK(entry().fastest.variant == "other");
  CHECK(entry().provisional);
}

TEST_CASE_METHOD(CacheFixture, "measuring again renews the figures, unless the machine was busy") {
  store(report_of("read"));
  Report again =
      report_of("read", {.fastest = {{0, 1, 2, 3}, "wide", 42}, .source = Source::cache});
  again.created_at = "now";
  store(again);
  store(report_of("read", {.doubts = {Doubt::busy}, .source = Source::cache}));
  CHECK(entry().fastest.value == 42);
  CHECK(entry().found_at == "then");
  CHECK(entry().measured_at == "now");
}

TEST_CASE_METHOD(CacheFixture, "a lock that is never released costs a warning") {
  const FileDescriptor lock(open((folder.path() / ".lock").c_str(), O_RDWR | O_CREAT, 0600));
  REQUIRE(flock(lock.get(), LOCK_EX) == 0);
  CHECK_FALSE(cache.store(report_of("read"), cpu));
  CHECK_THAT(warnings, mentions("lock"));
}

TEST_CASE_METHOD(CacheFixture, "a damaged file is set aside, whole, with a warning") {
  store(report_of("read"));
  Json impossible = parse_json(text());
  impossible["entries"]["cpu/bandwidth/read"]["fastest"]["workers"] = 5;
  for (const std::string& damaged :
       {std::string(), text().substr(0, 200), std::string("[]"),
        std::string(R"({"schema_version": 1, "entries": {"a": 1}})"), impossible.dump()}) {
    replace(damaged);
    warnings.clear();
    CHECK(cache.load(cpu).calibration.empty());
    CHECK_THAT(warnings, mentions("set aside"));
    CHECK(read_file(cache.file_of(cpu).string() + ".damaged", mib) == damaged);
  }
}

TEST_CASE_METHOD(CacheFixture, "a file from a newer version is left untouched") {
  const std::string newer = R"({"schema_version": 2})";
  replace(newer);
  CHECK(cache.load(cpu).calibration.empty());
  CHECK_FALSE(cache.store(report_of("read"), cpu));
  CHECK(cache.clear() == 0);
  CHECK(text() == newer);
  CHECK_THAT(warnings, mentions("newer version"));
}

TEST_CASE_METHOD(CacheFixture, "clearing leaves the user's own files") {
  store(report_of("read"));
  folder.write("my.cache.json", "{}");
  CHECK(cache.clear() == 1);
  CHECK(cache.files().empty());
  CHECK(std::filesystem::exists(folder.path() / "my.cache.json"));
}

TEST_CASE("the default folder follows the XDG specification") {
  const auto with = [](const char* xdg, const char* home) {
    const ScopedVariable cache_home("XDG_CACHE_HOME", xdg);
    const ScopedVariable user_home("HOME", home);
    return default_cache_folder().value_or("none").string();
  };
  CHECK(with("/x", "/h") == "/x/cubeprobe");
  CHECK(with("relative", "/h") == "/h/.cache/cubeprobe");
  CHECK(with(nullptr, nullptr) == "none");
}

TEST_CASE_METHOD(CacheFixture, "curves are kept, and workers that aren't the first as positions") {
  Figures figures{.fastest = {{1, 3}, "wide", 40}};
  figures.charts.series = {
      "hot", {"working set", "B"}, {"bandwidth", "B/s"}, {{8192, 90}, {65536, 30}}};
  store(report_of("read", figures));
  CHECK(present(entry().series).points.at(1).y == 30);
  const Machine elsewhere = imagined_machine("pu:8", {.cpus = {.skip = 4}});
  CHECK(entry().fastest.cpus(elsewhere) == std::vector<CpuId>{5, 7});
  CHECK(entry().saturating.cpus(elsewhere) == std::vector<CpuId>{4, 5});

  const auto [pointer, value] =
      GENERATE(std::pair("/series/points/1/x", 1), std::pair("/series/points/0/y", 0),
               std::pair("/fastest/positions/0", 4));
  Json damaged = parse_json(text());
  damaged["entries"]["cpu/bandwidth/read"][Json::json_pointer(pointer)] = value;
  replace(dump_json(damaged));
  CHECK(cache.load(cpu).calibration.empty());
  CHECK_THAT(warnings, mentions(value == 4 ? "positions[0] must be less than 4" : "series.points"));
}

}  // namespace
}  // namespace cubeprobe::formats
