#include "lib/base/units.hpp"

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/timestamp.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("GB is decimal, GiB and a bare G are binary, and letter case changes nothing") {
  CHECK(parse_size("4096") == 4096);
  CHECK(parse_size("512MiB") == 512 * mib);
  CHECK(parse_size(" 512 mib ") == 512 * mib);
  CHECK(parse_size("1.5 GB") == 1'500'000'000);
  CHECK(parse_size("4k") == 4096);
  CHECK(parse_size("4KB") == 4000);
  CHECK(parse_size("6G") == 6 * gib);
  CHECK(parse_size("2Ti") == 2048 * gib);
}

TEST_CASE("a bad size is refused with its cause") {
  CHECK_THROWS_WITH(parse_size("12 GiG"), mentions("unknown unit"));
  CHECK_THROWS_WITH(parse_size("1,5GB"), mentions("comma"));
  CHECK_THROWS_WITH(parse_size("-1"), mentions("more than zero"));
  CHECK_THROWS_WITH(parse_size("1.5"), mentions("whole number"));
  CHECK_THROWS_WITH(parse_size("99999999999999999999TiB"), mentions("limit"));
  for (const char* text : {"", "0", "GiB", "nan", "inf", "1e999", "0x10", "1 GiB x"}) {
    CHECK_THROWS_AS(parse_size(text), UsageError);
  }
}

TEST_CASE("a time needs a unit") {
  CHECK(parse_time("500ms") == Seconds(0.5));
  CHECK(parse_time("10 S") == Seconds(10));
  CHECK(parse_time("1.5min") == Seconds(90));
  CHECK_THROWS_WITH(parse_time("10"), mentions("no unit"));
  CHECK_THROWS_WITH(parse_time("25h"), mentions("limit"));
  CHECK_THROWS_AS(parse_time("0s"), UsageError);
}

TEST_CASE("figures are shown to three digits, and rounding carries into the next unit") {
  CHECK(format_rate(4.41e10, "B/s") == "44.1 GB/s");
  CHECK(format_rate(9.996e9, "B/s") == "10.0 GB/s");
  CHECK(format_rate(999.6e9, "B/s") == "1.00 TB/s");
  CHECK(format_size(768 * mib) == "768 MiB");
  CHECK(format_size(1536 * mib) == "1.5 GiB");
  CHECK(format_time(Seconds(0.9999)) == "1.0 s");
}

TEST_CASE("a list of numbers keeps its order, drops repeats and prints as ranges") {
  const std::vector<unsigned> numbers = parse_number_list("8, 0-3,2");
  CHECK(numbers == std::vector<unsigned>{8, 0, 1, 2, 3});
  CHECK(format_number_list(numbers) == "0-3,8");
  CHECK_THROWS_WITH(parse_number_list("3-1"), mentions("backwards"));
  CHECK_THROWS_WITH(parse_number_list("0-4294967296"), mentions("limit"));
  for (const char* text : {"", "1,", "-1", "1-", "1-2-3", "a", "1 2", "1.0"}) {
    CHECK_THROWS_AS(parse_number_list(text), UsageError);
  }
}

TEST_CASE("percentages and rates are read as people type them, and never without a unit") {
  CHECK(parse_percent(" 2.5 %") == 0.025);
  CHECK(parse_percent("0%") == 0);
  for (const char* text : {"5", "0.05", "-5%", "5,5%", "nan%", "%", "1000%"}) {
    CHECK_THROWS_AS(parse_percent(text), UsageError);
  }
  CHECK(parse_rate("40 gb/S").value == 40e9);
  CHECK(parse_rate("1GiB/s").value == gib);
  CHECK(parse_rate("1.5 TFLOP/s").value == 1.5e12);
  CHECK(parse_rate("2 GOP/s").unit == "op/s");
  for (const double value : {7.0, 7e3, 7e6}) {
    CHECK(parse_rate(format_rate(value, "mile/s")).value == Approx(value));
    CHECK(parse_rate(format_rate(value, "mile/s")).unit == "mile/s");
  }
  CHECK(parse_rate(format_rate(2e-6, "s")).value == Approx(2e-6));
  for (const char* text : {"40", "40GB", "40 G/s", "0 GB/s"})
    CHECK_THROWS_AS(parse_rate(text), UsageError);
}

TEST_CASE("a timestamp may have a fraction and an offset") {
  CHECK(parse_timestamp("1970-01-02T00:00:00Z") == 86400);
  CHECK(format_timestamp(parse_timestamp("2026-12-25T17:30:00.25+01:30")) ==
        "2026-12-25T16:00:00Z");
  for (const char* text : {"", "2026-12-25", "2026-12-25T16:00:00", "2026-13-25T16:00:00Z"}) {
    CHECK_THROWS_AS(parse_timestamp(text), UsageError);
  }
}

}  // namespace
}  // namespace cubeprobe
