#include "lib/measure/ranking.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("only comparisons within a round count, and they link candidates that never met") {
  const Choice slow{1};
  const Choice middle{2};
  const Choice fast{3};
  Ranking ranking;
  using Round = std::vector<Ranking::Rate>;
  for (int round = 0; round < 3; ++round) ranking.add_round(Round{{slow, 100}, {middle, 110}});
  // The machine has dropped to half its speed by the time that the fastest runs.
  for (int round = 0; round < 3; ++round) ranking.add_round(Round{{middle, 55}, {fast, 60}});
  CHECK(ranking.leader(ranking.ranked()) == fast);
  CHECK(ranking.meetings(slow, fast) == 0);
  CHECK(std::exp(ranking.score(fast) - ranking.score(slow)) == Approx(1.2));
}

}  // namespace
}  // namespace cubeprobe
