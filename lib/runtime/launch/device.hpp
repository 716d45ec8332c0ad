// What every kind of device offers: memory, and streams that run kernels over shapes.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/system.hpp"
#include "lib/machine/shape.hpp"
#include "lib/machine/topology.hpp"
#include "lib/runtime/launch/metadata.hpp"
#include "lib/runtime/launch/scalars.hpp"

namespace cubeprobe {

// Where a buffer's pages really are. A field is empty where the device can't tell.
struct Residency {
  std::optional<double> huge_page_share;
  std::optional<double> remote_share;  // The share on another node than was asked for.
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

// All that a kernel is given, in the order that it gets it.
struct Arguments {
  std::vector<Binding> arrays;  // The inputs, then the outputs.
  std::size_t inputs = 0;
  Metadata metadata;
  Scalars scalars;
};

// A kernel with its shape and arguments, ready to run again and again on one stream. Each back end
// derives its own.
class Launch : Immovable {
 public:
  virtual ~Launch() = default;
};

// A stream's launches run in order, and overlap with those of other streams. Its destructor waits
// for them, and their buffers must live until they have finished.
class Stream : Immovable {
 public:
  explicit Stream(const Device& device) : device_(device) {}
  virtual ~Stream() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  // Returns when every launch has finished, and rethrows the first thing that one threw.
  virtual void wait() = 0;

 private:
  friend class Launcher;  // Every launch goes through a Launcher, which validates it.
  virtual std::shared_ptr<Launch> prepare(const Kernel& kernel, const Shape& shape,
                                          Arguments arguments) = 0;
  virtual void submit(const std::shared_ptr<Launch>& launch) = 0;

  const Device& device_;
};

class Device : Immovable {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceProperties& properties() const = 0;
  // Zeroed memory, on `node` if the device has nodes. Throws Unavailable.
  virtual std::unique_ptr<Buffer> allocate(Bytes size, std::optional<NodeId> node) = 0;
  virtual std::unique_ptr<Stream> open_stream() = 0;
};

}  // namespace cubeprobe
