// What every kind of device offers: memory, and running a kernel over a shape.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "lib/core/system.hpp"
#include "lib/launch/bindings.hpp"
#include "lib/topology/topology.hpp"

namespace cubeprobe {

struct Extent {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
};

struct Shape {
  Extent cube_size;   // Units that share a barrier.
  Extent cube_count;  // Cubes, which are independent and run in any order.
};

inline Shape one_cube_of(std::size_t units) {
  return {.cube_size = {.x = static_cast<std::uint32_t>(units)}};
}

struct DeviceProperties {
  std::string id;  // "cpu"
  std::uint32_t max_cube_units = 1;
  Extent max_cube_count;
};

// Where a buffer's pages really are. A field is empty where the device can't tell.
struct Residency {
  std::optional<double> huge_page_share;
  std::optional<double> remote_share;  // On another node than was asked for.
};

class Device;

class Buffer : Immovable {
 public:
  Buffer(const Device& device, Bytes size) : device_(device), size_(size) {}
  virtual ~Buffer() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] virtual Residency residency() const = 0;

  // Copies between the host and the buffer. Offsets count elements of T.
  template <typename T>
  void upload(std::uint64_t offset, std::span<const T> values) {
    require_within(offset, values.size(), sizeof(T));
    write(offset * sizeof(T), std::as_bytes(values));
  }
  template <typename T>
  void download(std::uint64_t offset, std::span<T> values) const {
    require_within(offset, values.size(), sizeof(T));
    read(offset * sizeof(T), std::as_writable_bytes(values));
  }

  // Throws LaunchError unless these elements lie inside the buffer.
  void require_within(std::uint64_t offset, std::uint64_t length, Bytes element_size) const;

 private:
  virtual void write(Bytes offset, std::span<const std::byte> bytes) = 0;
  virtual void read(Bytes offset, std::span<std::byte> bytes) const = 0;

  const Device& device_;
  Bytes size_;
};

// Code for one kind of device. Each back end derives its own.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

class Device : Immovable {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceProperties& properties() const = 0;
  // Zeroed memory, on `node` if the device has nodes. Throws Unavailable.
  virtual std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> node) = 0;

 private:
  friend class Launcher;  // The one way in.
  // Returns when every unit has finished, and rethrows what one threw.
  virtual void execute(const Kernel& kernel, const Shape& shape, const Bindings& bindings) = 0;
};

}  // namespace cubeprobe
