#include "lib/base/text.hpp"

#include "lib/base/json.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("a slip gets a suggestion, and anything else the list of names") {
  const std::vector<std::string> known{"read", "write", "triad"};
  CHECK(pick_name(" Triad", known, "access") == "triad");
  CHECK_THROWS_WITH(pick_name("raed", known, "access"), mentions(R"(did you mean "read"?)"));
  CHECK_THROWS_WITH(pick_name("writes", known, "access"), mentions(R"(did you mean "write"?)"));
  CHECK_THROWS_WITH(pick_name("latency", known, "access"), mentions("use read, write, triad"));
}

TEST_CASE("a table's key matches whole words only") {
  const std::string table = "active_file_x 1\nactive_file 2\nMemAvailable:   12 kB\n";
  CHECK(table_value(table, "active_file") == "2");
  CHECK(table_value(table, "MemAvailable") == "12 kB");
  CHECK_FALSE(table_value(table, "Mem"));
}

TEST_CASE("JSON that is ambiguous or past a limit is refused") {
  CHECK_THROWS_WITH(parse_json(R"({"a": 1, "a": 2})"), mentions("twice"));
  CHECK(parse_json(R"({"a": {"a": 1}, "b": {"a": 2}})").size() == 2);
  CHECK_THROWS_WITH(parse_json(std::string(100'000, '[')), mentions("nested"));
  CHECK_THROWS_WITH(parse_json("{\n\"a\" 1}"), mentions("line 2"));
}

}  // namespace
}  // namespace cubeprobe
