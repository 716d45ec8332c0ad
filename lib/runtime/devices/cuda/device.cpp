#include <array>
#include <set>

#include "lib/machine/pages.hpp"
#include "lib/runtime/devices/cuda/cuda.hpp"
#include "lib/runtime/devices/cuda/status.hpp"

namespace cubeprobe {
namespace {

template <auto Release>
struct CudaRelease {
  template <typename T>
  void operator()(T* handle) const {
    Release(handle);
  }
};

// A memset, and a copy from pageable memory, may return before the device has done them.
void finish_default_stream(cudaError_t status, std::string_view doing) {
  cuda_call(status, doing);
  cuda_call(cudaStreamSynchronize(cudaStreamLegacy), doing);
}

// Without peer access, the driver stages a copy between GPUs through the host's memory.
void allow_peer_access(int index, int peer) {
  int possible = 0;
  cuda_call(cudaDeviceCanAccessPeer(&possible, index, peer), "asking for peer access");
  if (possible == 0) return;
  select_cuda_device(index);
  const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
  // A GPU without NVSwitch can have only eight peers.
  if (status != cudaErrorPeerAccessAlreadyEnabled && status != cudaErrorTooManyPeers)
    cuda_call(status, "enabling peer access");
}

class CudaBuffer final : public Buffer {
 public:
  CudaBuffer(const Device& device, int index, Bytes size) : Buffer(device, size), index_(index) {
    select_cuda_device(index);
    void* address = nullptr;
    cuda_call(cudaMalloc(&address, std::max<Bytes>(size, 1)),
              fmt::format("allocating {} on cuda:{}", format_size(size), index));
    data_.reset(static_cast<std::byte*>(address));
    finish_default_stream(cudaMemset(address, 0, size), "clearing memory");
  }

  [[nodiscard]] Residency residency() const override { return {}; }
  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] int index() const { return index_; }

 private:
  void write(Bytes offset, std::span<const std::byte> bytes) override {
    select_cuda_device(index_);
    finish_default_stream(
        cudaMemcpy(data() + offset, bytes.data(), bytes.size(), cudaMemcpyHostToDevice),
        "copying to the device");
  }
  void read(Bytes offset, std::span<std::byte> bytes) const override {
    select_cuda_device(index_);
    cuda_call(cudaMemcpy(bytes.data(), data() + offset, bytes.size(), cudaMemcpyDeviceToHost),
              "copying to the host");
  }

  int index_;
  std::unique_ptr<std::byte, CudaRelease<cudaFree>> data_;
};

class CudaPinned final : public PinnedMemory {
 public:
  explicit CudaPinned(Bytes size) : size_(size) {
    void* address = nullptr;
    cuda_call(cudaMallocHost(&address, size), "pinning " + format_size(size));
    data_.reset(static_cast<std::byte*>(address));
  }
  [[nodiscard]] std::span<std::byte> bytes() const override { return {data_.get(), size_}; }

 private:
  Bytes size_;
  std::unique_ptr<std::byte, CudaRelease<cudaFreeHost>> data_;
};

struct CudaLaunch final : Launch {
  const void* function = nullptr;
  Shape shape;
  std::array<std::byte*, 3> arrays{};
  KernelTable table{};
};

class CudaStream final : public GpuStream {
 public:
  CudaStream(const Device& device, int index) : GpuStream(device), index_(index) {
    select_cuda_device(index);
    cudaStream_t stream = nullptr;
    cuda_call(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "opening a stream");
    stream_.reset(stream);
    for (Event* const each : {&start_, &stop_}) {
      cudaEvent_t event = nullptr;
      cuda_call(cudaEventCreate(&event), "making an event");
      each->reset(event);
    }
  }
  ~CudaStream() override { cudaStreamSynchronize(stream_.get()); }

  void wait() override { cuda_call(cudaStreamSynchronize(stream_.get()), running_); }
  void start_copy(Buffer& buffer, std::span<std::byte> pinned, Direction direction) override {
    buffer.require_within(0, pinned.size(), 1);
    std::byte* const own = static_cast<CudaBuffer&>(buffer).data();
    const bool up = direction == Direction::to_device;
    select_cuda_device(index_);
    cuda_call(cudaMemcpyAsync(up ? own : pinned.data(), up ? pinned.data() : own, pinned.size(),
                              up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream_.get()),
              "copying");
  }
  void start_peer_copy(const Buffer& from, Buffer& to) override {
    to.require_within(0, from.size(), 1);
    const auto& source = static_cast<const CudaBuffer&>(from);
    const auto& target = static_cast<const CudaBuffer&>(to);
    if (peers_.insert(target.index()).second) {
      allow_peer_access(source.index(), target.index());
      allow_peer_access(target.index(), source.index());
    }
    select_cuda_device(index_);
    cuda_call(cudaMemcpyPeerAsync(target.data(), target.index(), source.data(), source.index(),
                                  from.size(), stream_.get()),
              "copying between GPUs");
  }
  void start_clock() override { cuda_call(cudaEventRecord(start_.get(), stream_.get()), "timing"); }
  Seconds stop_clock() override {
    cuda_call(cudaEventRecord(stop_.get(), stream_.get()), "timing");
    wait();
    float milliseconds = 0;
    cuda_call(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "timing");
    return Seconds(milliseconds * 1e-3);
  }

 private:
  using Event = std::unique_ptr<CUevent_st, CudaRelease<cudaEventDestroy>>;

  std::shared_ptr<Launch> prepare(const Kernel& kernel, const Shape& shape,
                                  Arguments arguments) override {
    auto launch = std::make_shared<CudaLaunch>();
    launch->function = as_gpu_kernel(kernel).compiled;
    if (launch->function == nullptr) throw LaunchError("the kernel was not compiled for CUDA");
    launch->shape = shape;
    launch->table = table_of(arguments);
    for (std::size_t at = 0; at < launch->arrays.size(); ++at) {
      launch->arrays.at(at) = static_cast<const CudaBuffer*>(arguments.arrays[at].buffer)->data();
    }
    return launch;
  }

  // cudaLaunchKernel copies the parameters, so the launch need not outlive the call.
  void submit(const std::shared_ptr<Launch>& given) override {
    auto& launch = static_cast<CudaLaunch&>(*given);
    auto& [first, second, third] = launch.arrays;
    std::array<void*, 4> parameters{static_cast<void*>(&first), static_cast<void*>(&second),
                                    static_cast<void*>(&third), &launch.table};
    const auto& [size, count, shared_bytes] = launch.shape;
    select_cuda_device(index_);
    cuda_call(cudaLaunchKernel(launch.function, dim3(count.x, count.y, count.z),
                               dim3(size.x, size.y, size.z), parameters.data(), shared_bytes,
                               stream_.get()),
              "launching a kernel");
  }

  int index_;
  std::string running_ = fmt::format("running on cuda:{}", index_);
  std::set<int> peers_;
  std::unique_ptr<CUstream_st, CudaRelease<cudaStreamDestroy>> stream_;
  Event start_;
  Event stop_;
};

// A GH200's memory is a NUMA node, so the kernel keeps files in it. They are no other job's work.
Bytes page_cache_on([[maybe_unused]] int index) {
#if CUDART_VERSION >= 12020
  int config = 0;
  int node = 0;
  if (cudaDeviceGetAttribute(&config, cudaDevAttrNumaConfig, index) == cudaSuccess &&
      config == cudaDeviceNumaConfigNumaNode &&
      cudaDeviceGetAttribute(&node, cudaDevAttrNumaId, index) == cudaSuccess) {
    const auto id = static_cast<NodeId>(node);
    return read_node_figure(id, "Active(file)") + read_node_figure(id, "Inactive(file)");
  }
#endif
  return 0;
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(const GpuFacts& facts, int index) : Gpu(facts), index_(index) {
    select_cuda_device(index);
    std::size_t free = 0;
    std::size_t total = 0;
    cuda_call(cudaMemGetInfo(&free, &total), "opening the device");
    // Where the GPU shares the host's memory, what counts as used is mostly page cache.
    if (!facts.shares_host_memory) taken_ = total - std::min(total, free + page_cache_on(index));
  }

  std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> /*node*/) override {
    return std::make_unique<CudaBuffer>(*this, index_, size);
  }
  std::unique_ptr<GpuStream> open_timed_stream() override {
    return std::make_unique<CudaStream>(*this, index_);
  }
  std::unique_ptr<PinnedMemory> allocate_pinned(Bytes size) override {
    select_cuda_device(index_);
    return std::make_unique<CudaPinned>(size);
  }
  [[nodiscard]] Bytes memory_taken() const override { return taken_; }

 private:
  int index_;
  Bytes taken_ = 0;
};

}  // namespace

std::unique_ptr<Gpu> open_cuda_gpu(const GpuFacts& facts, std::size_t index) {
  return std::make_unique<CudaGpu>(facts, static_cast<int>(index));
}

}  // namespace cubeprobe
