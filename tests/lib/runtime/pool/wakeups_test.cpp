#include "lib/runtime/pool/wakeups.hpp"

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("an idle worker polls while others are being woken, but not for ever") {
  const auto at = [](int microseconds) {
    return Wakeups::Time(std::chrono::microseconds(10'000 + microseconds));
  };
  Wakeups wakeups;
  const auto polls = [&](int now) {
    return wakeups.worth_polling(at(0), at(now), std::chrono::microseconds(100));
  };
  CHECK(polls(99));
  CHECK_FALSE(polls(101));
  wakeups.begin(at(50));
  CHECK(polls(900));
  CHECK_FALSE(polls(1100));
  wakeups.end(at(900));
  CHECK(polls(990));
  CHECK_FALSE(polls(1010));
}

}  // namespace
}  // namespace cubeprobe
