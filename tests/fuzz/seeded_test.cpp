#include <array>
#include <random>

#include "fuzz/targets.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

// Most changes to a document must keep it one, or nothing would get past the JSON parser.
void mutate(std::string& text, std::mt19937& chance) {
  constexpr std::array numbers{
      "0", "-1", "1e308", "1e-320", "0.5", "65535", "18446744073709551615", "null", "[]"};
  const std::size_t at = chance() % (text.size() + 1);
  const std::size_t digit = text.find_first_of("0123456789", at);
  switch (chance() % 6) {
    case 0:
      text.erase(at, 1 + chance() % 4);
      break;
    case 1:
      text.insert(at, 1, static_cast<char>(chance()));
      break;
    case 2:
      text.insert(at, text.substr(chance() % (text.size() + 1), 1 + chance() % 12));
      break;
    default:
      if (digit == std::string::npos) break;
      const std::size_t start = text.find_last_not_of("0123456789.", digit) + 1;
      text.replace(start, text.find_first_not_of("0123456789.e+-", digit) - start,
                   numbers.at(chance() % numbers.size()));
  }
}

TEST_CASE("every parser accepts or refuses what is near its seeds, and keeps its promises") {
  std::mt19937 chance(GENERATE(1U, 2U));
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& seed : target.seeds) {
      CAPTURE(seed.substr(0, 200));
      CHECK(target.run(seed));
      for (int attempt = 0; attempt < (seed.size() < 100 ? 1000 : 60); ++attempt) {
        std::string input = seed;
        for (int change = 0; change < attempt % 4; ++change) mutate(input, chance);
        CAPTURE(target.name, input);
        REQUIRE_NOTHROW(target.run(input));
      }
    }
  }
}

}  // namespace
}  // namespace cubeprobe
