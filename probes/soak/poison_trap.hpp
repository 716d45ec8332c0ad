// When memory has an error that ECC can't correct, Linux takes the page away, and ends with SIGBUS
// the process that touches it next. A soak must live to report that.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/system.hpp"

namespace cubeprobe::probes::soak {

// While it lives, a lost page of the watched memory is replaced by an empty one, and its address is
// kept. Any other SIGBUS ends the process as usual. There can be only one trap at a time.
class PoisonTrap : Immovable {
 public:
  explicit PoisonTrap(std::vector<std::span<std::byte>> watched);
  ~PoisonTrap();

  // The address of the latest error.
  [[nodiscard]] std::optional<std::uintptr_t> lost_address() const;

 private:
  static void on_bus_error(int signal, siginfo_t* info, void* context);

  std::vector<std::span<std::byte>> watched_;
  std::atomic<std::uintptr_t> lost_address_ = 0;
  struct sigaction previous_{};
};

}  // namespace cubeprobe::probes::soak
