// Tests planning and judging for GPUs from their descriptions, with no device.
#include "kernels/gpu/chains.hpp"
#include "kernels/gpu/reduce.hpp"
#include "lib/analysis/observations/hardware.hpp"
#include "lib/io/formats/cache_folder.hpp"
#include "lib/io/words/verdict.hpp"
#include "probes/engine/outcome.hpp"
#include "probes/support/access.hpp"
#include "probes/support/gpu/stream_fixture.hpp"
#include "probes/sweep.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

GpuFacts described_gpu(const std::string& id, const std::string& vendor = "NVIDIA") {
  return {.name = "Model G",
          .vendor = vendor,
          .driver = "1",
          .has_f64 = true,
          .multiprocessors = 132,
          .memory = 80 * gib,
          .largest_buffer = 80 * gib,
          .cache_bytes = 50 * mib,
          .bus_rate = 3e12,
          .properties = {.id = id,
                         .usual_cube_units = 256,
                         .max_cube_units = 256,
                         .max_cube_size = {256, 256, 64},
                         .max_cube_count = {INT32_MAX, 65535, 65535},
                         .max_shared_bytes = 48 * kib,
                         .planes = Planes{32, 32},
                         .vector_bytes = 16,
                         .busy_units = 132UL * 2048}};
}

const Backend& described_backend(std::string_view name) {
  static const Backend cuda{{described_gpu("cuda:0"), described_gpu("cuda:1")}};
  static const Backend opencl = [] {
    Backend made{{described_gpu("opencl:0", "NVIDIA Corporation"), described_gpu("opencl:1", "AMD"),
                  described_gpu("opencl:2", "PoCL")}};
    made.gpus.back().is_cpu = true;
    return made;
  }();
  return name == "cuda" ? cuda : opencl;
}

TEST_CASE("`all` selects each GPU once, and the host only when it is named") {
  const auto chosen = [](const std::vector<std::string>& names) {
    std::string ids;
    for (const ChosenGpu& gpu : choose_gpus(names, described_backend))
      ids += gpu.facts.id() + (gpu.missing ? "? " : " ");
    return ids;
  };
  CHECK(chosen({"cpu"}).empty());
  CHECK(chosen({"all"}) == "cuda:0 cuda:1 opencl:1 ");
  CHECK(chosen({"cuda:1", "cuda", "opencl:2", "cuda:2"}) == "cuda:1 cuda:0 opencl:2 cuda:2? ");
}

TEST_CASE("a card is found on the PCI bus, and its thread moves to its NUMA node") {
  const ScratchFolder root;
  CHECK(nvidia_cards(root.path()) == NvidiaCards::none);
  const std::string card = "sys/bus/pci/devices/0000:1a:00.0/";
  root.write(card + "vendor", "0x10de\n");
  root.write(card + "class", "0x030200\n");
  root.write(card + "numa_node", "-1\n");
  root.write(card + "config", "\xde\x10\x30\x23");
  CHECK(nvidia_cards(root.path()) == NvidiaCards::answering);
  root.write(card + "config", std::string(64, '\xff'));
  CHECK(nvidia_cards(root.path()) == NvidiaCards::one_is_dead);
  const GpuFacts gpu{.pci_address = "0000:1a:00.0"};
  CHECK(node_of_gpu(gpu, root.path()) == std::nullopt);
  root.write(card + "numa_node", "1\n");

  const std::vector<CpuId> allowed = thread_affinity();
  Machine machine;
  for (const CpuId id : allowed) machine.topology.cpus.push_back({.id = id, .node = 0});
  machine.topology.cpus.back().node = 1;
  {
    const NearGpu near(machine, node_of_gpu(gpu, root.path()));
    CHECK(thread_affinity() == std::vector{allowed.back()});
  }
  CHECK(thread_affinity() == allowed);
}

TEST_CASE("a GPU has one shape, and arrays well beyond its cache where they fit") {
  GpuFacts gpu = described_gpu("cuda:0");
  gpu.cache_bytes = 512 * mib;
  const Plan plan =
      make_plan({}, {.probes = {"bandwidth"}, .accesses = {"triad"}, .workers = {{1, 2}}}, gpu);
  CHECK(plan.steps.at(0).id == id_of("cuda:0/bandwidth/triad"));
  CHECK(plan.steps[0].space.shapes == std::vector<std::size_t>{256});
  CHECK(plan.footprint() == 6 * gib);
  CHECK(!gpu_layout(described_gpu("opencl:0"), 1, 512 * mib).exceeds_cache());
  gpu.memory = 6 * gib;
  const Layout small = gpu_layout(gpu, 3, std::nullopt);
  CHECK((small.footprint() == 3 * gib && small.capped && !small.exceeds_cache()));
}

TEST_CASE("a GPU's rate is a share of its bus, and suspect above it") {
  const Plan plan = make_plan({}, {.probes = {"bandwidth", "transfer"}, .accesses = {"read"}},
                              described_gpu("cuda:0"));
  const auto figures = [&](std::size_t step, double rate) {
    Result result = unmeasured(plan.steps.at(step)).front();
    const Point point{.value = rate};
    add_quality(result, {.fastest = point}, {}, {}, plan, plan.steps[step]);
    return present(result.figures());
  };
  CHECK((figures(0, 2.9e12).bus_rate == 3e12 && !figures(0, 2.9e12).above_bus));
  CHECK(figures(0, 3.1e12).above_bus);
  CHECK_FALSE(figures(1, 5e10).bus_rate);
}

TEST_CASE("an axis is split only where the outputs are too few to fill a GPU") {
  const auto plan = [](const Dims& shape, std::size_t axis, Routine routine) {
    return plan_reduction({.input = contiguous(shape), .axis = axis},
                          described_gpu("cuda:0").properties, {routine});
  };
  CHECK(plan({gib / 4}, 0, Routine::cube).blueprint.cube_count.x == 132 * 8);
  CHECK(plan({8192, 8192}, 0, Routine::unit).work.parts == 132);
  CHECK(plan({8192, 8192}, 1, Routine::cube).work.parts == 1);
  CHECK(plan({1000}, 0, Routine::cube).work.parts == 1);
}

TEST_CASE("twin GPUs share a calibration, whatever their index, and another driver does not") {
  const ScratchFolder folder;
  const formats::CacheFolder cache(folder.path(),
                                   [](const std::string& warning) { FAIL(warning); });
  const Point point{.variant = "w4/u4/c8", .value = 1, .workers = 256};
  const Figures figures{.fastest = point};
  const Report report{.results = {{.id = id_of("cuda:0/bandwidth/read"), .outcome = figures},
                                  {.id = id_of("cpu/bandwidth/copy"), .outcome = figures}}};
  REQUIRE(cache.store(report, describe_gpu(described_gpu("cuda:0"))));
  const Calibration twin = cache.load(describe_gpu(described_gpu("cuda:3"))).calibration;
  CHECK(twin.size() == 1);
  CHECK(twin.at(id_of("cuda:3/bandwidth/read")).fastest.variant == "w4/u4/c8");
  for (const auto change :
       {+[](GpuFacts& gpu) { gpu.driver = "2"; }, +[](GpuFacts& gpu) { gpu.memory /= 2; },
        +[](GpuFacts& gpu) { gpu.name = "Model H"; }}) {
    GpuFacts other = described_gpu("cuda:0");
    change(other);
    CHECK(cache.load(describe_gpu(other)).calibration.empty());
  }
}

TEST_CASE("a GPU with less memory or fewer multiprocessors has lost hardware") {
  GpuFacts less = described_gpu("cuda:0");
  less.memory /= 2;
  less.multiprocessors = 60;
  const Shortfalls lacking =
      shortfalls(inventory_of({.devices = {describe_gpu(described_gpu("cuda:0"))}}),
                 inventory_of({.devices = {describe_gpu(less)}}));
  CHECK(words::of(lacking.lost, "was") ==
        std::vector<std::string>{"60 multiprocessors on cuda:0, was 132",
                                 "40 GiB of memory on cuda:0, was 80 GiB"});
}

TEST_CASE("every kernel that a CUDA device can be asked for was compiled") {
  if (gpu_kernel({"words.cl"}, "fill").compiled == nullptr) {
    REQUIRE(backend_named("cuda").trouble == "this cubeprobe was built without nvcc");
    SKIP("it was built without nvcc");
  }
  const GpuFacts gpu = described_gpu("cuda:0");
  std::vector kernels{gpu_kernel({"words.cl"}, "check"), gpu_kernel({"words.cl"}, "count")};
  for (const Access& access : bandwidth_accesses()) {
    for (const GpuVariant& variant : stream_variants(gpu)) {
      kernels.insert(kernels.end(),
                     {stream_kernel(traffic_of(access), variant), tiles_kernel(variant)});
    }
  }
  for (const GpuVariant& variant : chain_variants(gpu)) {
    kernels.insert(kernels.end(), {chains_kernel(ElementType::f32, variant),
                                   chains_kernel(ElementType::f64, variant)});
  }
  for (std::size_t at = 0; at < 8UL * 6 * 2; ++at) {
    const Problem problem{static_cast<ReduceOp>(at % 8), reducible_types.at(at / 8 % 6),
                          contiguous({9, 9}), at / 48};
    const ReducePlan plan = plan_reduction(problem, gpu.properties, {});
    kernels.insert(kernels.end(),
                   {reduction_kernel(plan, "fold"), reduction_kernel(plan, "merge")});
  }
  for (const GpuKernel& kernel : kernels) {
    CAPTURE(kernel.entry);
    REQUIRE(kernel.compiled != nullptr);
  }
}

}  // namespace
}  // namespace cubeprobe::probes
