#include "lib/runtime/pool/thread.hpp"

#include <algorithm>

#include <sys/mman.h>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

// A whole page at every page size that Linux uses.
constexpr Bytes guard_bytes = 64 * kib;
constexpr Bytes largest_stack_bytes = 64 * gib;

std::optional<Bytes> stack_variable(const char* name, Bytes unit) {
  const auto text = environment(name);
  if (!text) return std::nullopt;
  try {
    const std::uint64_t count = parse_count(*text);
    if (count <= largest_stack_bytes / unit) return count * unit;
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.what());
  }
  throw UsageError("{}: {} is more than the limit of {}", name, *text,
                   format_size(largest_stack_bytes));
}

}  // namespace

Bytes stack_bytes_from_environment() {
  auto bytes = stack_variable("CUBEPROBE_STACK_SIZE", 1);
  if (!bytes) bytes = stack_variable("CUBEPROBE_STACK_MB", mib);
  return std::max(bytes.value_or(default_stack_bytes), least_stack_bytes);
}

Thread::Thread(Bytes stack_bytes, std::function<void()> body)
    : body_(std::move(body)), stack_(guard_bytes + round_up(stack_bytes, guard_bytes)) {
  const std::span<std::byte> stack = stack_.bytes().subspan(guard_bytes);
  mprotect(stack_.bytes().data(), guard_bytes, PROT_NONE);
  // Where huge pages are always on, each worker's first frame would make 2 MiB resident.
  madvise(stack.data(), stack.size(), MADV_NOHUGEPAGE);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const StopSignalsHeld inherited;  // Only the main thread takes Ctrl-C.
  const auto start = [](void* self) -> void* {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  };
  const int error = pthread_create(&handle_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw Unavailable("can't start a worker: {}; check `ulimit -u`, or use --max-workers",
                      errno_text(error));
  }
}

Thread::~Thread() {
  pthread_join(handle_, nullptr);
}

}  // namespace cubeprobe
