// Binds arrays and scalars, and launches kernels with them on a device.
#pragma once

#include "lib/launch/bindings.hpp"
#include "lib/launch/device.hpp"

namespace cubeprobe {

class Launcher {
 public:
  explicit Launcher(Device& device) : device_(&device) {}

  Launcher& input(const ArrayBinding& array);
  Launcher& output(const ArrayBinding& array);
  template <typename T>
  Launcher& scalar(T value) {
    bindings_.scalars.append(value);
    return *this;
  }

  // Blocks until the kernel has finished. Throws LaunchError before anything runs if an array
  // leaves its buffer or the shape doesn't fit the device.
  void launch(const Kernel& kernel, const Shape& shape) const;

 private:
  Device* device_;
  Bindings bindings_;
};

}  // namespace cubeprobe
