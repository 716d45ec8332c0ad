// A kernel for the CPU, and what each of its units sees.
#pragma once

#include <functional>
#include <span>

#include "lib/runtime/devices/cpu/host_buffer.hpp"
#include "lib/runtime/pool/barrier.hpp"
#include "lib/runtime/pool/dealer.hpp"
#include "lib/runtime/pool/task.hpp"

namespace cubeprobe {

// What the units of a launch have in common.
struct CubeState {
  struct alignas(false_sharing_bytes) Lines {
    std::array<std::byte, false_sharing_bytes> bytes;
  };

  // The units are on `cpus`, wrapping around.
  CubeState(const Shape& shape, Arguments given, bool has_barrier, std::span<const Cpu> cpus)
      : barrier(shape.cube_size.volume(), shape.cube_size.volume() > cpus.size()),
        dealer(cpus, shape.cube_size.volume()),
        units(shape.cube_size.volume()),
        arguments(std::move(given)),
        shared(divide_up(shape.shared_bytes, sizeof(Lines))),
        synchronizes(has_barrier) {}

  Barrier barrier;
  Dealer dealer;
  std::size_t units;
  Arguments arguments;
  std::vector<Lines> shared;
  bool synchronizes;
};

// A binding of any type. `Byte` is const for an input.
template <typename Byte>
struct TensorView {
  Byte* data;
  const Binding& binding;
  Metadata::Record record;

  // The memory from the tensor's first element to its last, as a span of T.
  template <typename T>
  [[nodiscard]] auto elements() const {
    using Element = std::conditional_t<std::is_const_v<Byte>, const T, T>;
    if (binding.type != element_type<T>()) {
      throw LaunchError("the kernel uses an array with another type than it was bound with");
    }
    return std::span(reinterpret_cast<Element*>(data), record.buffer_length());
  }
};

class Unit {
 public:
  Unit(CubeState& state, std::size_t index, std::uint64_t cube)
      : state_(state), index_(index), cube_(cube) {}

  // Positions in the cube and among the cubes, x running fastest.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::uint64_t cube() const { return cube_; }
  [[nodiscard]] std::size_t cube_units() const { return state_.units; }

  // Waits for the cube's other units.
  void sync() const {
    if (!state_.synchronizes) throw LaunchError("independent units have no barrier");
    state_.barrier.arrive_and_wait();
  }
  // The cube's units share out the items below `count`, and then sync.
  template <typename Use>
  void deal(std::uint64_t count, Use use) const {
    if (state_.synchronizes) state_.dealer.deal(index_, count, use);
    sync();
  }
  // The cube's shared memory, which still holds whatever the previous cube left.
  [[nodiscard]] std::span<std::byte> shared() const {
    return std::as_writable_bytes(std::span(state_.shared));
  }

  [[nodiscard]] TensorView<const std::byte> input_tensor(std::size_t index) const {
    return view<const std::byte>(index, state_.arguments.inputs);
  }
  [[nodiscard]] TensorView<std::byte> output_tensor(std::size_t index) const {
    return view<std::byte>(state_.arguments.inputs + index, state_.arguments.arrays.size());
  }
  template <typename T>
  [[nodiscard]] std::span<const T> input(std::size_t index) const {
    return input_tensor(index).elements<T>();
  }
  template <typename T>
  [[nodiscard]] std::span<T> output(std::size_t index) const {
    return output_tensor(index).elements<T>();
  }
  template <typename T>
  [[nodiscard]] T scalar(std::size_t index) const {
    return state_.arguments.scalars.get<T>(index);
  }

 private:
  template <typename Byte>
  [[nodiscard]] TensorView<Byte> view(std::size_t index, std::size_t end) const {
    if (index >= end) throw LaunchError("the kernel uses an array that was not bound");
    const Binding& binding = state_.arguments.arrays[index];
    // The launcher has checked that the buffer is this device's.
    std::byte* data = static_cast<HostBuffer*>(binding.buffer)->data();
    return {data + binding.offset * element_bytes(binding.type),
            binding,
            {state_.arguments.metadata, index}};
  }

  CubeState& state_;
  std::size_t index_;
  std::uint64_t cube_;
};

class CpuKernel final : public Kernel {
 public:
  // Only units that are placed together may sync and share memory.
  CpuKernel(Placement placement, std::function<void(const Unit&)> body)
      : placement_(placement), body_(std::move(body)) {}

  [[nodiscard]] Placement placement() const { return placement_; }
  void operator()(const Unit& unit) const { body_(unit); }

 private:
  Placement placement_;
  std::function<void(const Unit&)> body_;
};

}  // namespace cubeprobe
