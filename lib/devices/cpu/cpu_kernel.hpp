// A kernel for the CPU, and what each of its units sees.
#pragma once

#include <functional>
#include <span>

#include "lib/devices/cpu/host_buffer.hpp"
#include "lib/pool/barrier.hpp"

namespace cubeprobe {

class Unit {
 public:
  Unit(const Bindings& bindings, Barrier& barrier, std::size_t index, std::uint64_t cube)
      : bindings_(bindings), barrier_(barrier), index_(index), cube_(cube) {}

  // Positions in the cube and among the cubes, x running fastest.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::uint64_t cube() const { return cube_; }
  // Waits for the cube's other units.
  void sync() const { barrier_.arrive_and_wait(); }

  template <typename T>
  [[nodiscard]] std::span<const T> input(std::size_t index) const {
    return view<const T>(bindings_.inputs, index);
  }
  template <typename T>
  [[nodiscard]] std::span<T> output(std::size_t index) const {
    return view<T>(bindings_.outputs, index);
  }
  template <typename T>
  [[nodiscard]] T scalar(std::size_t index) const {
    return bindings_.scalars.get<T>(index);
  }

 private:
  template <typename T>
  static std::span<T> view(std::span<const ArrayBinding> arrays, std::size_t index) {
    if (index >= arrays.size() || arrays[index].type != element_type<T>()) {
      throw LaunchError("the kernel uses an array that was not bound, or with another type");
    }
    const ArrayBinding& array = arrays[index];
    // The launcher has checked that the buffer is this device's.
    void* data = static_cast<HostBuffer*>(array.buffer)->data();
    return {static_cast<T*>(data) + array.offset, array.length};
  }

  const Bindings& bindings_;
  Barrier& barrier_;
  std::size_t index_;
  std::uint64_t cube_;
};

class CpuKernel final : public Kernel {
 public:
  explicit CpuKernel(std::function<void(const Unit&)> body) : body_(std::move(body)) {}
  void operator()(const Unit& unit) const { body_(unit); }

 private:
  std::function<void(const Unit&)> body_;
};

}  // namespace cubeprobe
