#include "lib/runtime/pool/thread.hpp"

#include "lib/base/error.hpp"
#include "lib/runtime/pool/pool.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

Bytes stack_with(const char* bytes, const char* megabytes) {
  const ScopedVariable size("CUBEPROBE_STACK_SIZE", bytes);
  const ScopedVariable mb("CUBEPROBE_STACK_MB", megabytes);
  return stack_bytes_from_environment();
}

TEST_CASE("the stack size is taken in bytes, else in MiB, and is never under 16 MiB") {
  CHECK(stack_with(nullptr, nullptr) == 64 * mib);
  CHECK(stack_with(nullptr, "20") == 20 * mib);
  CHECK(stack_with("33554432", "20") == 32 * mib);
  CHECK(stack_with("4096", nullptr) == 16 * mib);
  CHECK(stack_with(nullptr, "0") == 16 * mib);
  CHECK_THROWS_WITH(stack_with("big", "20"), mentions("CUBEPROBE_STACK_SIZE"));
  CHECK_THROWS_AS(stack_with(nullptr, "17592186044416"), UsageError);
}

TEST_CASE("a worker has the stack that was asked for") {
  const Bytes wanted = GENERATE(least_stack_bytes, default_stack_bytes);
  Pool pool(some_cpus(2), {.stack_bytes = wanted});
  std::size_t found = 0;
  pool.run(2, [&](std::size_t worker) {
    if (worker == 0) return;
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &found);
    pthread_attr_destroy(&attributes);
  });
  CHECK(found == wanted);
}

}  // namespace
}  // namespace cubeprobe
