#include "lib/base/lock.hpp"

#include <memory>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

void make_old(const std::filesystem::path& marker) {
  std::filesystem::last_write_time(
      marker, std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
}

TEST_CASE("of two waiters that see one abandoned marker, exactly one gets the lock") {
  // The rival runs from start to end just after one of the first waiter's looks at a marker's age.
  const int rivals_turn = GENERATE(1, 2, 3);
  const bool killed_while_taking_over = GENERATE(false, true);
  CAPTURE(rivals_turn, killed_while_taking_over);
  const ScratchFolder folder;
  const std::filesystem::path marker = folder.path() / "lock";
  folder.write("lock", "");
  make_old(marker);
  if (killed_while_taking_over) {
    folder.write("lock.held", "");
    make_old(folder.path() / "lock.held");
  }
  {
    std::unique_ptr<MarkerLock> rival;
    int looks = 0;
    const MarkerLock first(marker, [&](const std::filesystem::path& seen) {
      const bool abandoned = is_abandoned(seen);
      if (++looks == rivals_turn) rival = std::make_unique<MarkerLock>(marker);
      return abandoned;
    });
    REQUIRE(rival);
    CHECK(first.is_held() != rival->is_held());
    CHECK_FALSE(MarkerLock(marker).is_held());
  }
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a holder that was paused until its marker was taken over leaves the new marker") {
  const ScratchFolder folder;
  const std::filesystem::path marker = folder.path() / "lock";
  auto paused = std::make_unique<MarkerLock>(marker);
  make_old(marker);
  const MarkerLock next(marker);
  REQUIRE(next.is_held());
  paused.reset();
  CHECK_FALSE(MarkerLock(marker).is_held());
}

}  // namespace
}  // namespace cubeprobe
