// Binds arrays, tensors and scalars, and launches kernels with them on a device.
#pragma once

#include "lib/runtime/launch/device.hpp"

namespace cubeprobe {

class Launcher {
 public:
  // Given a device, each launch waits for the kernel to finish.
  explicit Launcher(Device& device)
      : own_stream_(device.open_stream()), stream_(own_stream_.get()) {}
  // Given a stream, each launch returns at once.
  explicit Launcher(Stream& stream) : stream_(&stream) {}

  Launcher& input(Binding binding);
  Launcher& output(Binding binding);
  // Makes the next output the same memory as an earlier input. Throws LaunchError if there is no
  // such input, or it is a tensor map.
  Launcher& alias(std::size_t input);
  template <typename T>
  Launcher& scalar(T value) {
    checked_.reset();
    scalars_.append(value);
    return *this;
  }

  // Throws LaunchError before anything runs if a binding leaves its buffer or the shape doesn't fit
  // the device.
  void launch(const Kernel& kernel, const Shape& shape);
  // Repeats the last launch with no validation. Throws LaunchError if there has been none since the
  // bindings changed.
  void launch_unchecked();

 private:
  std::unique_ptr<Stream> own_stream_;
  Stream* stream_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  Scalars scalars_;
  std::shared_ptr<Launch> checked_;
};

}  // namespace cubeprobe
