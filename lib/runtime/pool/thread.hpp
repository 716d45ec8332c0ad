// A joining thread with a stack of a chosen size, which std::jthread can't give.
#pragma once

#include <functional>

#include <pthread.h>

#include "lib/base/system.hpp"

namespace cubeprobe {

inline constexpr Bytes default_stack_bytes = 64 * mib;
inline constexpr Bytes least_stack_bytes = 16 * mib;

// Reads CUBEPROBE_STACK_SIZE or CUBEPROBE_STACK_MB; at least least_stack_bytes. Throws UsageError.
Bytes stack_bytes_from_environment();

class Thread : Immovable {
 public:
  // Throws Unavailable.
  Thread(Bytes stack_bytes, std::function<void()> body);
  ~Thread();

 private:
  std::function<void()> body_;
  Mapping stack_;
  pthread_t handle_{};
};

}  // namespace cubeprobe
