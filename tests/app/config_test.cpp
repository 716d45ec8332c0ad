#include "app/config/config_file.hpp"
#include "app/config/memory_spec.hpp"
#include "app/config/options.hpp"
#include "lib/base/files.hpp"
#include "lib/io/formats/report.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::app {
namespace {

using Names = std::vector<std::string>;

Settings configured(const std::string& text, const Layer& flags = {}) {
  const ScratchFolder folder;
  folder.write("ci.json", text);
  return resolve_settings(flags, folder.path() / "ci.json");
}

std::pair<std::string, Given> flag(const std::string& name, const std::string& value) {
  return {name, {{value}, "--" + name}};
}

TEST_CASE("a byte-order mark, CRLF, comments and letter case change nothing") {
  const Settings clean = configured(R"({"access": ["read", "copy"], "size": "1GiB", "pin": "on"})");
  const Settings typed = configured(
      "\xef\xbb\xbf// Nightly\r\n{\r\n\"Access\": \"COPY, Read\", /* both */\r\n"
      "\"size\": \"1 gib\",\r\n\"PIN\": \"On\"\r\n}\r\n");
  CHECK(clean.request.size == gib);
  CHECK(effective_config(typed) == effective_config(clean));
}

TEST_CASE("a bad key, type or value is named with its file") {
  CHECK_THROWS_WITH(configured(R"({"acess": ["read"]})"),
                    mentions(R"(ci.json: unknown key "acess"; did you mean "access"?)"));
  CHECK_THROWS_WITH(configured(R"({"max_workers": 2})"), mentions(R"("max-workers"?)"));
  CHECK_THROWS_WITH(configured(R"({"refresh": "yes"})"),
                    mentions(R"(ci.json: "refresh" must be true or false)"));
  CHECK_THROWS_WITH(configured(R"({"size": "12 GiG"})"),
                    mentions(R"(ci.json: "size": "12 GiG" has an unknown unit)"));
  CHECK_THROWS_WITH(configured(R"({"size": 1024, "Size": 2048})"), mentions("twice"));
  for (const char* text :
       {"", "[]", R"({"max-cpus": -1})", R"({"max-cpus": 1.5})", R"({"access": []})",
        R"({"size": null})", R"({"workers": [[1]]})", R"({"label": {"a": 1}})"}) {
    CHECK_THROWS_WITH(configured(text), mentions("ci.json"));
  }
}

TEST_CASE("flags beat the environment, which beats the file, which beats the defaults") {
  const std::string text = R"({"cache": "file", "budget": "2s", "label": {"a": "1", "b": "2"}})";
  const ScopedVariable unset("CUBEPROBE_CACHE_DIR", nullptr);
  CHECK(configured(text).cache_folder == "file");
  const ScopedVariable set("CUBEPROBE_CACHE_DIR", "environment");
  CHECK(configured(text).cache_folder == "environment");
  const Settings settings = configured(text, {flag("cache", "flag"), flag("label", "b=x=y")});
  CHECK(settings.cache_folder == "flag");
  CHECK(settings.request.budget == Seconds(2));
  CHECK(settings.labels == std::map<std::string, std::string>{{"a", "1"}, {"b", "x=y"}});
  CHECK_FALSE(configured(R"({"no-cache": true})", {flag("cache", "flag")}).no_cache);
}

TEST_CASE("a plain sweep runs four accesses and the sum, and accesses alone run just those") {
  CHECK(configured("{}").request.probes == Names{"bandwidth", "reduce"});
  CHECK(configured("{}").request.accesses == Names{"read", "write", "copy", "triad"});
  CHECK(configured("{}", {flag("access", "copy")}).request.probes == Names{"bandwidth"});
  CHECK(configured("{}", {flag("access", "copy"), flag("probe", "reduce")}).request.probes ==
        Names{"reduce", "bandwidth"});
  CHECK(configured("{}", {flag("op", "max")}).request.probes == Names{"reduce"});
}

TEST_CASE("a report's config, saved as a file, gives the same settings") {
  const Settings first = configured(
      R"({"probe": "reduce", "workers": [4, 1], "size": 1e9, "budget": "1500ms", "cpus": "0-7",
          "skip-clusters": 1, "max-workers": 6, "core-kind": "fast", "spin": "off"})");
  const Settings second = configured(dump_json(formats::config_to_json(effective_config(first))));
  CHECK(effective_config(second) == effective_config(first));
  CHECK(second.request.workers == std::vector<std::size_t>{4, 1});
  CHECK(second.request.size == 1'000'000'000U);
  CHECK(second.slices.clusters.skip == 1);
}

TEST_CASE("the config schema describes exactly the options that there are") {
  const Json schema = parse_json(read_file(PROJECT_FOLDER "/configs/config.schema.json", mib));
  for (const Option& option : all_options()) {
    CAPTURE(option.name);
    CHECK(schema.at("properties").contains(option.name));
  }
  CHECK(schema.at("properties").size() == all_options().size() + 1);  // And "$schema".
}

TEST_CASE("accesses say what a curve is of, and then add no probe") {
  CHECK(configured("{}", {flag("access", "copy"), flag("probe", "curve")}).request.probes ==
        Names{"curve"});
}

TEST_CASE("a memory spec gives its bus rate, however it is typed") {
  for (const char* text : {"8xDDR5-4800", " 8 X ddr5 4800 MT/s", "8×DDR5-4800/64",
                           "16*DDR5-4800MT/s/32", "307.2 GB/s"}) {
    CAPTURE(text);
    CHECK(parse_memory_spec(text).rate == 307.2e9);
    CHECK(parse_memory_spec(parse_memory_spec(text).name).rate == 307.2e9);
  }
  CHECK(parse_memory_spec("16xLPDDR5X-8533/16").rate == Approx(273.056e9));
  CHECK(parse_memory_spec("5xHBM3-5200").rate == Approx(3328e9));
  CHECK_THROWS_WITH(parse_memory_spec("DDR5-4800"), mentions("8xDDR5-4800"));
  CHECK_THROWS_WITH(parse_memory_spec("8xDDR5-38400"), mentions("3200 to 12800"));
  CHECK_THROWS_WITH(parse_memory_spec("8xLPDDR5X-8533"), mentions("8xLPDDR5X-8533/32"));
  CHECK_THROWS_WITH(parse_memory_spec("8xDRR5-4800"), mentions("ddr5"));
}

}  // namespace
}  // namespace cubeprobe::app
