#include "lib/runtime/devices/cpu/cpu_device.hpp"

#include <algorithm>

#include "lib/runtime/devices/cpu/cpu_kernel.hpp"
#include "lib/runtime/devices/cpu/page_placement.hpp"
#include "lib/runtime/pool/task_stream.hpp"

namespace cubeprobe {
namespace {

// One task for each unit of a cube. Units with a barrier go through the cubes together. Independent
// units of all cubes are handed out on demand, since the tasks may run at different speeds.
class CpuLaunch final : public Launch {
 public:
  CpuLaunch(CpuKernel kernel, const Shape& shape, Arguments arguments, std::span<const Cpu> cpus,
            std::span<const std::size_t> worker_set)
      : cube_(shape, std::move(arguments), kernel.placement() == Placement::together, cpus),
        kernel_(std::move(kernel)),
        cubes_(shape.cube_count.volume()),
        job_{cube_.units, kernel_.placement(),
             [this](std::size_t unit, std::size_t worker) { run(unit, worker); }, worker_set} {}

  [[nodiscard]] const Job& job() const { return job_; }

 private:
  void run(std::size_t unit, std::size_t worker) {
    if (cube_.synchronizes) {
      run_in_step(unit);
    } else if (cubes_ == 1) {
      kernel_(Unit(cube_, unit, 0));
    } else {
      cube_.dealer.deal(worker, cubes_ * cube_.units, [&](std::uint64_t item) {
        kernel_(Unit(cube_, item % cube_.units, item / cube_.units));
      });
    }
  }

  void run_in_step(std::size_t unit) {
    try {
      for (std::uint64_t cube = 0; cube < cubes_; ++cube) {
        // The cubes use the same shared memory, one after the other.
        if (cube > 0 && !cube_.shared.empty()) cube_.barrier.arrive_and_wait();
        kernel_(Unit(cube_, unit, cube));
      }
    } catch (...) {
      cube_.barrier.abandon();
      throw;
    }
  }

  CubeState cube_;
  CpuKernel kernel_;
  std::uint64_t cubes_;
  Job job_;
};

class CpuStream final : public Stream {
 public:
  CpuStream(const Device& device, const NestedPools& pools, WorkerSet worker_set = {})
      : Stream(device), pools_(pools), worker_set_(std::move(worker_set)), tasks_(pools.pool()) {}

  void wait() override {
    tasks_.wait();
    // The last launch is kept, so that repeating it touches no reference count.
    if (running_.size() > 1) running_.erase(running_.begin(), running_.end() - 1);
  }

 private:
  std::shared_ptr<Launch> prepare(const Kernel& kernel, const Shape& shape,
                                  Arguments arguments) override {
    const auto* body = dynamic_cast<const CpuKernel*>(&kernel);
    if (body == nullptr) throw LaunchError("the kernel is not one for the CPU");
    if (shape.shared_bytes > 0 && body->placement() != Placement::together) {
      throw LaunchError("independent units can't share memory");
    }
    if (!worker_set_.empty() &&
        (shape.cube_size.volume() != worker_set_.size() || shape.cube_count.volume() > 1 ||
         body->placement() == Placement::anywhere)) {
      throw LaunchError("a stream on a worker set runs one cube, with one pinned unit per worker");
    }
    const std::size_t workers = std::min(shape.cube_size.volume(), pools_.cpus().size());
    return std::make_shared<CpuLaunch>(*body, shape, std::move(arguments),
                                       pools_.cpus().first(workers), worker_set_);
  }

  void submit(const std::shared_ptr<Launch>& launch) override {
    if (running_.empty() || running_.back() != launch) running_.push_back(launch);
    tasks_.submit(static_cast<const CpuLaunch&>(*launch).job());
  }

  const NestedPools& pools_;
  WorkerSet worker_set_;
  std::vector<std::shared_ptr<Launch>> running_;
  TaskStream tasks_;  // Declared last, so that it waits for the launches before they are freed.
};

}  // namespace

DeviceProperties cpu_properties(std::size_t workers) {
  const auto units = static_cast<std::uint32_t>(workers);
  // A larger cube would only be many threads sharing CPUs to get through a barrier.
  const std::uint32_t most_units = std::max(units, 256U);
  return {.id = "cpu",
          .usual_cube_units = units,
          .max_cube_units = most_units,
          .max_cube_size = {most_units, most_units, most_units},
          // The units of all these cubes can still be counted in 64 bits.
          .max_cube_count = {INT32_MAX, 1024, 1024},
          .max_shared_bytes = 32 * mib,
          .vector_bytes = 64,
          // A MiB takes tens of microseconds: far longer than handing out the work, and far shorter
          // than a pass over memory.
          .grain_bytes = mib};
}

CpuDevice::CpuDevice(NestedPools pools)
    : pools_(std::move(pools)), properties_(cpu_properties(pools_.cpus().size())) {}

std::unique_ptr<Buffer> CpuDevice::allocate(Bytes size, std::optional<NodeId> node) {
  return allocate_on(Pages::huge, size, node);
}

std::unique_ptr<Buffer> CpuDevice::allocate_on(Pages pages, Bytes size,
                                               std::optional<NodeId> node) {
  if (!node) make_room_near(pools_.cpus(), size);
  return std::make_unique<HostBuffer>(*this, size, node, pages);
}

std::unique_ptr<Stream> CpuDevice::open_stream_on(WorkerSet worker_set) {
  if (worker_set.empty() || worker_set.back() >= pools_.cpus().size() ||
      std::ranges::adjacent_find(worker_set, std::greater_equal{}) != worker_set.end()) {
    throw LaunchError("a worker set must list workers of the pool, in ascending order");
  }
  return std::make_unique<CpuStream>(*this, pools_, std::move(worker_set));
}

std::unique_ptr<Stream> CpuDevice::open_stream() {
  return std::make_unique<CpuStream>(*this, pools_);
}

}  // namespace cubeprobe
