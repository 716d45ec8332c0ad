#include "lib/runtime/launch/launcher.hpp"

#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "lib/runtime/devices/cpu/cpu_kernel.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

struct FourWorkers : TestCpu {
  FourWorkers() : TestCpu(4) {}
  std::unique_ptr<Buffer> buffer = device.allocate(64, std::nullopt);
};

TEST_CASE_METHOD(FourWorkers, "arrays and scalars reach the kernel in order, each by its type") {
  buffer->upload<float>(0, std::array{1.0F, 2.0F, 3.0F, 4.0F, 5.0F});
  const CpuKernel kernel(Placement::anywhere, [](const Unit& unit) {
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
  const CpuKernel kernel(Placement::together, [&](const Unit& unit) {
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
  const CpuKernel kernel(Placement::pinned, [&](const Unit&) { ++runs; });
  const auto with = [&](const Binding& array) {
    Launcher(device).output(array).launch(kernel, one_cube_of(1));
  };
  CpuDevice other(pools);
  CHECK_THROWS_AS(with(array_of<float>(*buffer, 1, 16)), LaunchError);
  CHECK_THROWS_AS(with(array_of<std::uint64_t>(*buffer, 0, 9)), LaunchError);
  CHECK_THROWS_AS(with(array_of<float>(*buffer, 2, UINT64_MAX)), LaunchError);
  CHECK_THROWS_AS(with(array_of<float>(*other.allocate(64, std::nullopt), 0, 1)), LaunchError);
  for (const TensorLayout& layout : {TensorLayout{{4, 4}, {4, 2}},
                                     {{4, 4}, {1}},
                                     {{}, {}},
                                     {{3}, {UINT64_MAX}},
                                     {{4 * gib, 4 * gib}, {0, 0}}}) {
    CHECK_THROWS_AS(with(tensor_of(*buffer, ElementType::f32, 0, layout)), LaunchError);
  }
  for (const Dims& tile : {Dims{2}, Dims{2, 0}}) {
    CHECK_THROWS_AS(with(tensor_map_of(*buffer, 0, contiguous({4, 4}), tile, 0.0F)), LaunchError);
  }
  for (const Shape& shape : {one_cube_of(0), one_cube_of(257), Shape{{8, 8, 8}},
                             Shape{{}, {0, 1, 1}}, Shape{{}, {1, 1025, 1}}, Shape{{}, {}, 1}}) {
    CHECK_THROWS_AS(Launcher(device).launch(kernel, shape), LaunchError);
  }
  CHECK_THROWS_AS(Launcher(device).launch(Kernel(), one_cube_of(1)), LaunchError);
  CHECK(runs == 0);
  with(array_of<float>(*buffer, 0, 16));
  CHECK(runs == 1);
}

TEST_CASE_METHOD(FourWorkers, "a unit that throws frees the others from their barrier") {
  const CpuKernel kernel(Placement::together, [](const Unit& unit) {
    if (unit.index() == 2) std::ignore = unit.input<std::uint64_t>(0);
    unit.sync();
  });
  CHECK_THROWS_WITH(
      Launcher(device).input(array_of<float>(*buffer, 0, 1)).launch(kernel, one_cube_of(4)),
      mentions("another type"));
}

TEST_CASE_METHOD(FourWorkers, "an alias is an earlier input, and never a tensor map") {
  buffer->upload<float>(2, std::array{5.0F});
  Launcher launcher(device);
  CHECK_THROWS_AS(launcher.alias(0), LaunchError);
  launcher.input(tensor_map_of(*buffer, 0, contiguous({4, 4}), {2, 2}, 0.0F));
  CHECK_THROWS_WITH(launcher.alias(0), mentions("tensor map"));
  const CpuKernel kernel(Placement::pinned, [](const Unit& unit) {
    unit.output<float>(0)[0] = 2 * unit.input<float>(1)[0];
  });
  launcher.input(array_of<float>(*buffer, 2, 1)).alias(1).launch(kernel, {});
  launcher.launch_unchecked();
  std::array<float, 1> result{};
  buffer->download<float>(2, result);
  CHECK(result[0] == 20);
}

TEST_CASE_METHOD(FourWorkers, "an unchecked launch only ever repeats a checked one") {
  const CpuKernel kernel(Placement::pinned, [](const Unit&) {});
  Launcher launcher(device);
  CHECK_THROWS_AS(launcher.launch_unchecked(), LaunchError);
  launcher.launch(kernel, {});
  CHECK_NOTHROW(launcher.launch_unchecked());
  launcher.output(array_of<float>(*buffer, 0, 17));
  CHECK_THROWS_AS(launcher.launch_unchecked(), LaunchError);
  CHECK_THROWS_AS(launcher.launch(kernel, {}), LaunchError);
  CHECK_THROWS_AS(launcher.launch_unchecked(), LaunchError);
}

TEST_CASE_METHOD(FourWorkers, "launches on a stream run in order, and outlive their launchers") {
  const Placement placement = GENERATE(Placement::anywhere, Placement::pinned, Placement::together);
  std::vector<std::uint64_t> digits(42);
  const auto stream = device.open_stream();
  for (std::uint64_t digit = 1; digit <= 3; ++digit) {
    Launcher launcher(*stream);
    launcher.scalar(digit).launch(
        CpuKernel(placement,
                  [&](const Unit& unit) {
                    std::uint64_t& number = digits[unit.cube() * unit.cube_units() + unit.index()];
                    number = 10 * number + unit.scalar<std::uint64_t>(0);
                  }),
        {{3, 2}, {7}});
    launcher.launch_unchecked();
  }
  stream->wait();
  CHECK(digits == std::vector<std::uint64_t>(digits.size(), 112233));
}

TEST_CASE_METHOD(FourWorkers, "a cube deals out items and merges them in its shared memory") {
  std::vector<std::uint64_t> totals(5);
  const CpuKernel kernel(Placement::together, [&](const Unit& unit) {
    const std::span sums(reinterpret_cast<std::uint64_t*>(unit.shared().data()), unit.cube_units());
    sums[unit.index()] = 0;
    unit.deal(100 * unit.cube(), [&](std::uint64_t item) { sums[unit.index()] += item; });
    if (unit.index() == 0) totals[unit.cube()] = std::reduce(sums.begin(), sums.end());
  });
  Launcher(device).launch(kernel, {{6}, {5}, 6 * sizeof(std::uint64_t)});
  CHECK(totals == std::vector<std::uint64_t>{0, 4950, 19900, 44850, 79800});
  const CpuKernel loner(Placement::pinned, [](const Unit& unit) { unit.sync(); });
  CHECK_THROWS_WITH(Launcher(device).launch(loner, one_cube_of(2)), mentions("no barrier"));
}

TEST_CASE_METHOD(FourWorkers, "a worker_set's units run on its workers and no others") {
  std::array<std::thread::id, 4> threads;
  pool.run(4, [&](std::size_t worker) { threads.at(worker) = std::this_thread::get_id(); });
  const WorkerSet worker_set = GENERATE(WorkerSet{3}, WorkerSet{1, 3}, WorkerSet{0, 2, 3});
  std::vector<std::thread::id> found(worker_set.size());
  const CpuKernel kernel(Placement::together, [&](const Unit& unit) {
    unit.sync();
    found[unit.index()] = std::this_thread::get_id();
  });
  const auto stream = device.open_stream_on(worker_set);
  Launcher(*stream).launch(kernel, one_cube_of(worker_set.size()));
  stream->wait();
  for (std::size_t unit = 0; unit < worker_set.size(); ++unit)
    CHECK(found[unit] == threads.at(worker_set[unit]));

  CHECK_THROWS_AS(Launcher(*stream).launch(kernel, one_cube_of(4)), LaunchError);
  for (const WorkerSet& bad : {WorkerSet{}, WorkerSet{4}, WorkerSet{1, 1}, WorkerSet{2, 0}}) {
    CHECK_THROWS_AS(device.open_stream_on(bad), LaunchError);
  }
}

}  // namespace
}  // namespace cubeprobe
