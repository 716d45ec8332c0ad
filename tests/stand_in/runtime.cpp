// A stand-in for CUDA's runtime. Work on a stream waits until the host synchronizes with it,
// buffers end at guard pages, and every launch takes 1 ms by the device's clock.
//
// Settings: `devices`; `mebibytes`, of each; `driver`, its CUDA version; `listing` and `holding`,
// the errors of listing the devices and of opening a held one; and naming a card: `numa`, `gone`,
// `held`, `full`, `slow`, `lazy` (it skips timed launches), `crashing`, `stuck` (a word of its
// larger buffers is always 0) and `corrupting` (its copies to other cards).
#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include "lib/base/units.hpp"
#include "lib/runtime/launch/table.h"
#include "scenario.hpp"
#include "threads.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
struct CUstream_st {
  int card = 0;
  std::vector<std::function<void()>> queue;
  double milliseconds = 0;
  bool timing = false;
  cudaError_t error = cudaSuccess;
};
struct CUevent_st {
  int card = 0;
  double milliseconds = -1;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using cubeprobe::stand_in::setting;

constexpr std::size_t page = 4096;
std::size_t card_memory() {
  return static_cast<std::size_t>(setting("mebibytes", 64)) * cubeprobe::mib;
}
constexpr int host = -1;

struct Allocation {
  int card = 0;
  std::size_t size = 0;
  std::span<char> mapping;
};

std::recursive_mutex mutex;
std::map<const char*, Allocation, std::greater<>> allocations;
thread_local int current_card = 0;

int card_of(int device) {
  return setting("gone") >= 0 && device >= setting("gone") ? device + 1 : device;
}

// A real runtime would crash, or do something else than was meant.
void require(bool right, const char* rule) {
  if (right) return;
  std::ignore = std::fputs(rule, stderr);
  std::abort();
}

void require_on(int card, const void* address, std::size_t size) {
  const std::scoped_lock lock(mutex);
  const auto* const first = static_cast<const char*>(address);
  const auto found = allocations.lower_bound(first);
  require(found != allocations.end() && first + size <= found->first + found->second.size &&
              found->second.card == card,
          "the memory is not of that device\n");
}

cudaError_t allocate(int card, void** address, std::size_t size) {
  const std::scoped_lock lock(mutex);
  const std::size_t length = cubeprobe::round_up(size, page) + 2 * page;
  auto* const mapping =
      static_cast<char*>(mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(mapping + page, length - 2 * page, PROT_READ | PROT_WRITE);
  char* const first = mapping + length - page - cubeprobe::round_up(size, 256);
  std::memset(first, 0xa5, size);
  allocations[first] = {card, size, {mapping, length}};
  *address = first;
  return cudaSuccess;
}

void stick_a_word(int card) {
  for (const auto& [first, allocation] : allocations) {
    if (allocation.card == card && allocation.size >= cubeprobe::mib)
      std::memset(&allocation.mapping[allocation.size / 2], 0, 8);
  }
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  require(stream->card == current_card, "the stream is not of the current device\n");
  stream->queue.push_back(std::move(work));
  return cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
const char* cudaGetErrorName(cudaError_t /*error*/) {
  return "a stand-in's error";
}
const char* cudaGetErrorString(cudaError_t error) {
  const std::map<cudaError_t, const char*> texts{
      {cudaErrorDevicesUnavailable, "busy or unavailable"},
      {cudaErrorMemoryAllocation, "out of memory"},
      {cudaErrorSystemDriverMismatch, "driver mismatch"}};
  return texts.contains(error) ? texts.at(error) : "failure";
}
cudaError_t cudaDriverGetVersion(int* version) {
  *version = setting("driver", CUDART_VERSION);
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  if (setting("driver", CUDART_VERSION) / 1000 < CUDART_VERSION / 1000)
    return cudaErrorInsufficientDriver;
  *count = setting("devices", 1) - (setting("gone") >= 0 ? 1 : 0);
  return static_cast<cudaError_t>(setting("listing", 0));
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {.name = "Stand-in"};
  properties->uuid.bytes[15] = static_cast<char>(card_of(device));
  properties->major = 9;
  properties->warpSize = 32;
  properties->multiProcessorCount = 1;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->totalGlobalMem = card_memory();
  properties->l2CacheSize = 16 * 1024;
  properties->memoryBusWidth = 5120;
  properties->sharedMemPerBlock = 48 * cubeprobe::kib;
  for (int& most : properties->maxThreadsDim) most = 1024;
  for (int& most : properties->maxGridSize) most = 65535;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* value, [[maybe_unused]] cudaDeviceAttr attribute,
                                   [[maybe_unused]] int device) {
  *value = 1'000'000;
#if CUDART_VERSION >= 12020
  // The memory of the card that `numa` names is the host's first NUMA node.
  if (attribute == cudaDevAttrNumaConfig)
    *value = card_of(device) == setting("numa") ? cudaDeviceNumaConfigNumaNode
                                                : cudaDeviceNumaConfigNone;
  if (attribute == cudaDevAttrNumaId) *value = 0;
#endif
  return cudaSuccess;
}
cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  std::ignore =
      std::snprintf(text, static_cast<std::size_t>(size), "0000:%02X:00.0",
                    static_cast<unsigned>(cubeprobe::stand_in::first_bus + card_of(device)));
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  if (card_of(device) == setting("held"))
    return static_cast<cudaError_t>(setting("holding", cudaErrorDevicesUnavailable));
  current_card = card_of(device);
  return cudaSuccess;
}
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = card_memory();
  *free = current_card == setting("full") ? 0 : card_memory();
  return cudaSuccess;
}
cudaError_t cudaMalloc(void** address, std::size_t size) {
  if (current_card == setting("full") || size > card_memory()) return cudaErrorMemoryAllocation;
  return allocate(current_card, address, size);
}
cudaError_t cudaMallocHost(void** address, std::size_t size) {
  return allocate(host, address, size);
}
cudaError_t cudaFree(void* address) {
  const std::scoped_lock lock(mutex);
  const std::span<char> mapping = allocations.extract(static_cast<char*>(address)).mapped().mapping;
  munmap(mapping.data(), mapping.size());
  return cudaSuccess;
}
cudaError_t cudaFreeHost(void* address) {
  return cudaFree(address);
}
cudaError_t cudaMemset(void* address, int byte, std::size_t size) {
  require_on(current_card, address, size);
  std::memset(address, byte, size);
  return cudaSuccess;
}
// As on the default stream, it doesn't wait for the work of a non-blocking stream.
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  require_on(current_card, kind == cudaMemcpyHostToDevice ? to : from, size);
  std::memcpy(to, from, size);
  return cudaSuccess;
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  require_on(kind == cudaMemcpyHostToDevice ? stream->card : host, to, size);
  require_on(kind == cudaMemcpyHostToDevice ? host : stream->card, from, size);
  return enqueue(stream, [=] { std::memcpy(to, from, size); });
}
cudaError_t cudaDeviceCanAccessPeer(int* possible, int device, int peer) {
  *possible = device / 2 == peer / 2 ? 1 : 0;
  return cudaSuccess;
}
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  static std::map<std::pair<int, int>, int> times;
  return times[{current_card, peer}]++ == 0 ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                std::size_t size, cudaStream_t stream) {
  require_on(card_of(to_device), to, size);
  require_on(card_of(from_device), from, size);
  return enqueue(stream, [=] {
    std::memcpy(to, from, size);
    if (card_of(from_device) == setting("corrupting")) ++static_cast<unsigned char*>(to)[size / 2];
  });
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = std::make_unique<CUstream_st>(CUstream_st{current_card}).release();
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::unique_ptr<CUstream_st> owned(stream);
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream == cudaStreamLegacy) return cudaSuccess;
  const std::scoped_lock lock(mutex);
  for (const auto& work : std::exchange(stream->queue, {})) work();
  return stream->error;
}
cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = std::make_unique<CUevent_st>(CUevent_st{current_card}).release();
  return cudaSuccess;
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const std::unique_ptr<CUevent_st> owned(event);
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  require(event->card == stream->card, "the event is not of the stream's device\n");
  event->milliseconds = -1;
  stream->queue.emplace_back([=] {
    event->milliseconds = stream->milliseconds;
    stream->timing = !stream->timing;
  });
  return cudaSuccess;
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = static_cast<float>(end->milliseconds - start->milliseconds);
  return start->milliseconds < 0 || end->milliseconds < 0 ? cudaErrorNotReady : cudaSuccess;
}
cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** parameters,
                             std::size_t shared_bytes, cudaStream_t stream) {
  if (block.x * block.y * block.z > 1024 || grid.x * grid.y * grid.z == 0 ||
      shared_bytes > 48 * cubeprobe::kib)
    return cudaErrorInvalidConfiguration;
  std::array<unsigned char*, 3> arrays{};
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    arrays.at(at) = *static_cast<unsigned char**>(parameters[at]);
    require_on(stream->card, arrays.at(at), 1);
  }
  const auto entry =
      reinterpret_cast<void (*)(unsigned char*, unsigned char*, unsigned char*, KernelTable)>(
          const_cast<void*>(function));
  return enqueue(stream, [=, table = *static_cast<const KernelTable*>(parameters[3])] {
    stream->milliseconds += stream->card == setting("slow") ? 1.5 : 1;
    if (stream->card == setting("crashing")) stream->error = cudaErrorLaunchFailure;
    if (stream->timing && stream->card == setting("lazy")) return;
    cubeprobe::stand_in::run_grid(grid, block,
                                  [&] { entry(arrays[0], arrays[1], arrays[2], table); });
    if (stream->card == setting("stuck")) stick_a_word(stream->card);
  });
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
