#include "lib/measure/ranking.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

using Rates = std::vector<Ranking::Rate>;

TEST_CASE("only comparisons within a round count, and they link candidates that never met") {
  const Choice slow{1};
  const Choice middle{2};
  const Choice fast{3};
  Ranking ranking;
  for (int round = 0; round < 3; ++round) ranking.add_round(Rates{{slow, 100}, {middle, 110}});
  // The machine has dropped to half its speed by the time that the fastest runs.
  for (int round = 0; round < 3; ++round) ranking.add_round(Rates{{middle, 55}, {fast, 60}});
  CHECK(ranking.leader(ranking.ranked()) == fast);
  CHECK(ranking.meetings(slow, fast) == 0);
  CHECK(std::exp(ranking.score(fast) - ranking.score(slow)) == Approx(1.2));
}

TEST_CASE("a few direct meetings overrule a weak link between two well-known groups") {
  Ranking ranking;
  for (int round = 0; round < 50; ++round) ranking.add_round(Rates{{{1}, 100}, {{2}, 99}});
  ranking.add_round(Rates{{{2}, 70}, {{3}, 85}});  // The link, with one sample disturbed.
  for (int round = 0; round < 50; ++round) ranking.add_round(Rates{{{3}, 85}, {{4}, 86}});
  REQUIRE(ranking.leader(ranking.ranked()) == Choice{4});
  for (int round = 0; round < 3; ++round) ranking.add_round(Rates{{{1}, 100}, {{4}, 86}});
  CHECK(ranking.leader(ranking.ranked()) == Choice{1});
}

}  // namespace
}  // namespace cubeprobe
