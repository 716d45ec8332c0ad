#include <algorithm>
#include <array>

#include "lib/base/error.hpp"
#include "lib/machine/activity.hpp"
#include "lib/runtime/devices/opencl/opencl.hpp"
#include "lib/runtime/devices/opencl/programs.hpp"

namespace cubeprobe {
namespace {

// What a device's buffers and streams share.
struct Session {
  Session(cl_device_id of, const GpuFacts& facts)
      : device(of),
        context(opencl_make("opening the device", OPENCL(clCreateContext), nullptr, 1U, &device,
                            nullptr, nullptr)),
        copies(queue(0)),
        programs(context.get(), device, facts.properties.planes) {}

  [[nodiscard]] Owned<cl_command_queue> queue(cl_command_queue_properties properties) const {
    return opencl_make("opening a queue", OPENCL(clCreateCommandQueue), context.get(), device,
                       properties);
  }
  [[nodiscard]] Owned<cl_mem> memory(cl_mem_flags flags, Bytes size,
                                     void* content = nullptr) const {
    return opencl_make("allocating " + format_size(size), OPENCL(clCreateBuffer), context.get(),
                       flags, std::max<Bytes>(size, 1), content);
  }
  // Even a blocking write promises only that the host's memory can be used again.
  void finish(cl_int status, std::string_view doing) const {
    opencl_call(status, doing);
    opencl_call(OPENCL(clFinish)(copies.get()), doing);
  }

  cl_device_id device;
  Owned<cl_context> context;
  Owned<cl_command_queue> copies;
  Programs programs;
  Seconds compile_time{};
  Bytes allocated = 0;
};

class OpenclBuffer final : public Buffer {
 public:
  OpenclBuffer(const Gpu& gpu, Session& session, Bytes size)
      : Buffer(gpu, size), session_(session), memory_(session.memory(CL_MEM_READ_WRITE, size)) {
    // A driver may page the excess to host memory, and the host link would then be measured.
    if (session.allocated + size > gpu.facts().memory) {
      throw Unavailable("allocating {}: the device has {}, and {} is in use", format_size(size),
                        format_size(gpu.facts().memory), format_size(session.allocated));
    }
    const cl_uint zero = 0;
    const std::size_t pattern = size % sizeof(zero) == 0 ? sizeof(zero) : 1;
    if (size > 0) {
      session.finish(OPENCL(clEnqueueFillBuffer)(session.copies.get(), memory(), &zero, pattern, 0,
                                                 size, 0, nullptr, nullptr),
                     "allocating " + format_size(size));
    }
    session.allocated += size;
  }
  ~OpenclBuffer() override { session_.allocated -= size(); }

  [[nodiscard]] Residency residency() const override { return {}; }
  [[nodiscard]] cl_mem memory() const { return memory_.get(); }

 private:
  void write(Bytes offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    session_.finish(OPENCL(clEnqueueWriteBuffer)(session_.copies.get(), memory(), CL_TRUE, offset,
                                                 bytes.size(), bytes.data(), 0, nullptr, nullptr),
                    "copying to the device");
  }
  void read(Bytes offset, std::span<std::byte> bytes) const override {
    if (bytes.empty()) return;
    opencl_call(OPENCL(clEnqueueReadBuffer)(session_.copies.get(), memory(), CL_TRUE, offset,
                                            bytes.size(), bytes.data(), 0, nullptr, nullptr),
                "copying to the host");
  }

  Session& session_;
  Owned<cl_mem> memory_;
};

// OpenCL has no call to pin memory, but drivers pin a mapped buffer that they allocate on the host.
class OpenclPinned final : public PinnedMemory {
 public:
  OpenclPinned(const Session& session, Bytes size)
      : session_(session), memory_(session.memory(CL_MEM_ALLOC_HOST_PTR, size)) {
    cl_int status = CL_SUCCESS;
    void* const address = OPENCL(clEnqueueMapBuffer)(session.copies.get(), memory_.get(), CL_TRUE,
                                                     CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                                     nullptr, nullptr, &status);
    opencl_call(status, "pinning " + format_size(size));
    bytes_ = {static_cast<std::byte*>(address), size};
  }
  ~OpenclPinned() override {
    OPENCL(clEnqueueUnmapMemObject)(session_.copies.get(), memory_.get(), bytes_.data(), 0, nullptr,
                                    nullptr);
    OPENCL(clFinish)(session_.copies.get());
  }
  [[nodiscard]] std::span<std::byte> bytes() const override { return bytes_; }

 private:
  const Session& session_;
  Owned<cl_mem> memory_;
  std::span<std::byte> bytes_;
};

struct OpenclLaunch final : Launch {
  Programs::Made made;
  Owned<cl_mem> table;
  Shape shape;
};

class OpenclStream final : public GpuStream {
 public:
  OpenclStream(const Device& device, Session& session)
      : GpuStream(device), session_(session), queue_(session.queue(CL_QUEUE_PROFILING_ENABLE)) {}
  ~OpenclStream() override { OPENCL(clFinish)(queue_.get()); }

  // clFinish can succeed though a launch failed. Only its event tells.
  void wait() override {
    opencl_call(OPENCL(clFinish)(queue_.get()), "running a kernel");
    for (const Owned<cl_event>& event : std::exchange(launched_, {})) {
      const cl_int status = opencl_info<cl_int>(OPENCL(clGetEventInfo), event.get(),
                                                cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS})
                                .front();
      opencl_call(std::min(status, CL_COMPLETE), "running a kernel");
    }
  }
  void start_copy(Buffer& buffer, std::span<std::byte> pinned, Direction direction) override {
    buffer.require_within(0, pinned.size(), 1);
    cl_mem memory = static_cast<OpenclBuffer&>(buffer).memory();
    cl_event event = nullptr;
    opencl_call(direction == Direction::to_device
                    ? OPENCL(clEnqueueWriteBuffer)(queue_.get(), memory, CL_FALSE, 0, pinned.size(),
                                                   pinned.data(), 0, nullptr, &event)
                    : OPENCL(clEnqueueReadBuffer)(queue_.get(), memory, CL_FALSE, 0, pinned.size(),
                                                  pinned.data(), 0, nullptr, &event),
                "copying");
    launched_.emplace_back(event);
    opencl_call(OPENCL(clFlush)(queue_.get()), "copying");
  }
  void start_clock() override { first_timed_ = launched_.size(); }
  Seconds stop_clock() override {
    opencl_call(OPENCL(clFinish)(queue_.get()), "running a kernel");
    const std::chrono::nanoseconds elapsed(
        moment(launched_.back(), CL_PROFILING_COMMAND_END) -
        moment(launched_.at(first_timed_), CL_PROFILING_COMMAND_START));
    wait();
    return elapsed;
  }

 private:
  static cl_ulong moment(const Owned<cl_event>& event, cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    opencl_call(OPENCL(clGetEventProfilingInfo)(event.get(), which, sizeof(nanoseconds),
                                                &nanoseconds, nullptr),
                "timing");
    return nanoseconds;
  }

  std::shared_ptr<Launch> prepare(const Kernel& kernel, const Shape& shape,
                                  Arguments arguments) override {
    auto launch = std::make_shared<OpenclLaunch>();
    KernelTable table = table_of(arguments);
    launch->table = session_.memory(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(table), &table);
    launch->shape = shape;
    const Seconds start = steady_time();
    launch->made = session_.programs.make(as_gpu_kernel(kernel));
    session_.compile_time += steady_time() - start;

    cl_uint index = 0;
    const auto pass = [&](std::size_t size, const void* value) {
      opencl_call(OPENCL(clSetKernelArg)(launch->made.kernel.get(), index++, size, value),
                  "binding an argument");
    };
    const auto pass_memory = [&](cl_mem memory) {
      pass(sizeof(cl_mem), static_cast<const void*>(&memory));
    };
    for (const Binding& array : arguments.arrays)
      pass_memory(static_cast<const OpenclBuffer*>(array.buffer)->memory());
    pass_memory(launch->table.get());
    pass(std::max<Bytes>(shape.shared_bytes, sizeof(cl_ulong)), nullptr);  // Size 0 is invalid.
    return launch;
  }

  // The queue keeps the kernel and its memory alive.
  void submit(const std::shared_ptr<Launch>& given) override {
    auto& launch = static_cast<OpenclLaunch&>(*given);
    const auto& [size, count, shared_bytes] = launch.shape;
    const std::array<std::size_t, 3> local{size.x, size.y, size.z};
    const std::array<std::size_t, 3> global{local[0] * count.x, local[1] * count.y,
                                            local[2] * count.z};
    const bool compiles = std::exchange(launch.made.is_new, false);
    if (compiles) wait();
    const Seconds start = compiles ? steady_time() : Seconds{};
    cl_event event = nullptr;
    opencl_call(OPENCL(clEnqueueNDRangeKernel)(queue_.get(), launch.made.kernel.get(), 3, nullptr,
                                               global.data(), local.data(), 0, nullptr, &event),
                "launching a kernel");
    launched_.emplace_back(event);
    if (!compiles) return;
    wait();
    session_.compile_time += steady_time() - start;
  }

  Session& session_;
  Owned<cl_command_queue> queue_;
  std::vector<Owned<cl_event>> launched_;  // The launches since the last wait.
  std::size_t first_timed_ = 0;
};

class OpenclGpu final : public Gpu {
 public:
  OpenclGpu(const GpuFacts& facts, cl_device_id device) : Gpu(facts), session_(device, facts) {}

  std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> /*node*/) override {
    return std::make_unique<OpenclBuffer>(*this, session_, size);
  }
  std::unique_ptr<GpuStream> open_timed_stream() override {
    return std::make_unique<OpenclStream>(*this, session_);
  }
  std::unique_ptr<PinnedMemory> allocate_pinned(Bytes size) override {
    return std::make_unique<OpenclPinned>(session_, size);
  }
  [[nodiscard]] Seconds compile_time() const override { return session_.compile_time; }

 private:
  Session session_;
};

}  // namespace

std::unique_ptr<Gpu> open_opencl_gpu(const GpuFacts& facts, std::size_t index) {
  return std::make_unique<OpenclGpu>(facts, opencl_devices().at(index));
}

}  // namespace cubeprobe
