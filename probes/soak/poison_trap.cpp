#include "probes/soak/poison_trap.hpp"

#include <algorithm>
#include <bit>

#include <sys/mman.h>

namespace cubeprobe::probes::soak {
namespace {

std::atomic<PoisonTrap*> active_trap = nullptr;

}  // namespace

PoisonTrap::PoisonTrap(std::vector<std::span<std::byte>> watched) : watched_(std::move(watched)) {
  active_trap = this;
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, &previous_);
}

PoisonTrap::~PoisonTrap() {
  sigaction(SIGBUS, &previous_, nullptr);
  active_trap = nullptr;
}

std::optional<std::uintptr_t> PoisonTrap::lost_address() const {
  const std::uintptr_t address = lost_address_;
  return address == 0 ? std::nullopt : std::optional(address);
}

void PoisonTrap::on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  PoisonTrap& trap = *active_trap;
  const auto address = std::bit_cast<std::uintptr_t>(info->si_addr);
  const bool is_watched = std::ranges::any_of(trap.watched_, [&](std::span<std::byte> bytes) {
    return address - std::bit_cast<std::uintptr_t>(bytes.data()) < bytes.size();
  });
  if (is_watched && (info->si_code == BUS_MCEERR_AR || info->si_code == BUS_MCEERR_AO)) {
    const Bytes lost = Bytes{1} << static_cast<unsigned>(info->si_addr_lsb);
    trap.lost_address_ = address;
    if (mmap(std::bit_cast<void*>(round_down(address, lost)), lost, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
      return;
  }
  sigaction(signal, &trap.previous_, nullptr);
  std::ignore = raise(signal);
}

}  // namespace cubeprobe::probes::soak
