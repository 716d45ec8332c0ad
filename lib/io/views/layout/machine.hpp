// Lays out what is known of a machine without measuring it.
#pragma once

#include <span>

#include "lib/io/views/document/document.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// A headline gives the model, the processors, the memory and any limits.
Text machine_headline(const Machine& machine);
Text device_headline(const DeviceReport& device);

Document topology_document(const Machine& machine);

struct ListedBackend {
  struct Gpu {
    DeviceReport device;
    bool in_all = false;  // Whether `--device all` measures it.
  };

  std::string name;
  std::string trouble;  // Why it has no GPU.
  std::vector<Gpu> gpus;
};

Document devices_document(const DeviceReport& cpu, std::span<const ListedBackend> backends);

}  // namespace cubeprobe::views
