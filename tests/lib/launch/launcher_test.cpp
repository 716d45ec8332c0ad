#include "lib/launch/launcher.hpp"

#include <array>
#include <atomic>

#include "lib/devices/cpu/cpu_device.hpp"
#include "lib/devices/cpu/cpu_kernel.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

struct FourWorkers {
  Pool pool{some_cpus(4), {}};
  CpuDevice device{pool};
  std::unique_ptr<Buffer> buffer = device.allocate(64, std::nullopt);
};

TEST_CASE_METHOD(FourWorkers, "arrays and scalars reach the kernel in order, each by its type") {
  buffer->upload<float>(0, std::array{1.0F, 2.0F, 3.0F, 4.0F, 5.0F});
  const CpuKernel kernel([](const Unit& unit) {
    unit.output<float>(0)[unit.index()] =
        unit.input<float>(0)[unit.index()] * unit.scalar<float>(0) + unit.scalar<float>(2) +
        static_cast<float>(unit.scalar<std::uint64_t>(0) >> 40U);
  });
  Launcher(device)
      .input(array_of<float>(*buffer, 1, 4))
      .output(array_of<float>(*buffer, 8, 4))
      .scalar(10.0F)
      .scalar(std::uint64_t{100} << 40U)
      .scalar(-1.0F)
      .scalar(0.5F)
      .launch(kernel, one_cube_of(4));
  std::array<float, 5> results{};
  buffer->download<float>(8, results);
  CHECK(results == std::array{120.5F, 130.5F, 140.5F, 150.5F, 0.0F});
}

TEST_CASE_METHOD(FourWorkers,
                 "every unit of every cube runs, and sees its cube's writes after a sync") {
  std::array<std::uint64_t, 4> shared{};
  std::array<std::uint64_t, 4> totals{};
  const CpuKernel kernel([&](const Unit& unit) {
    shared.at(unit.index()) = unit.cube();
    unit.sync();
    totals.at(unit.index()) += shared.at((unit.index() + 1) % 4);
    unit.sync();
  });
  Launcher(device).launch(kernel, {.cube_size = {2, 2, 1}, .cube_count = {5, 2, 2}});
  CHECK(totals == std::array<std::uint64_t, 4>{190, 190, 190, 190});
}

TEST_CASE_METHOD(FourWorkers, "a launch that doesn't fit is refused before anything runs") {
  std::atomic<int> runs = 0;
  const CpuKernel kernel([&](const Unit&) { ++runs; });
  const auto with = [&](const ArrayBinding& array) {
    Launcher(device).output(array).launch(kernel, one_cube_of(1));
  };
  CpuDevice other(pool);
  CHECK_THROWS_AS(with(array_of<float>(*buffer, 1, 16)), LaunchError);
  CHECK_THROWS_AS(with(array_of<std::uint64_t>(*buffer, 0, 9)), LaunchError);
  CHECK_THROWS_AS(with(array_of<float>(*buffer, 2, UINT64_MAX)), LaunchError);
  CHECK_THROWS_AS(with(array_of<float>(*other.allocate(64, std::nullopt), 0, 1)), LaunchError);
  for (const Shape& shape :
       {one_cube_of(0), one_cube_of(5), Shape{{2, 2, 2}}, Shape{{}, {0, 1, 1}}}) {
    CHECK_THROWS_AS(Launcher(device).launch(kernel, shape), LaunchError);
  }
  CHECK_THROWS_AS(Launcher(device).launch(Kernel(), one_cube_of(1)), LaunchError);
  CHECK(runs == 0);
  with(array_of<float>(*buffer, 0, 16));
  CHECK(runs == 1);
}

TEST_CASE_METHOD(FourWorkers, "a unit that throws frees the others from their barrier") {
  const CpuKernel kernel([](const Unit& unit) {
    if (unit.index() == 2) std::ignore = unit.input<std::uint64_t>(0);
    unit.sync();
  });
  CHECK_THROWS_WITH(
      Launcher(device).input(array_of<float>(*buffer, 0, 1)).launch(kernel, one_cube_of(4)),
      mentions("another type"));
}

}  // namespace
}  // namespace cubeprobe
