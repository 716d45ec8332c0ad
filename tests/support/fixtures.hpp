// Folders, variables and machines for tests to work on.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "lib/base/system.hpp"
#include "lib/machine/machine.hpp"
#include "lib/report/result.hpp"
#include "lib/runtime/devices/cpu/cpu_device.hpp"

namespace cubeprobe {

class ScratchFolder : Immovable {
 public:
  ScratchFolder();
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Makes the folders on the way.
  void write(const std::filesystem::path& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

// Sets an environment variable, or with null unsets it, for its lifetime.
class ScopedVariable : Immovable {
 public:
  ScopedVariable(const char* name, const char* value);
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

// From hwloc's synthetic notation.
Machine imagined_machine(const std::string& description, const Slices& slices = {},
                         const Limits& limits = {});

// hwloc's descriptions of real machines, which a checkout may have beside it.
std::filesystem::path real_topologies();
Machine real_machine(const std::string& name, const Slices& slices = {});

// `count` CPUs that this process may use, repeated if it has fewer.
std::vector<CpuId> some_cpus(std::size_t count);

// A CPU device with this many workers in two imagined NUMA nodes, run on whatever CPUs there are.
struct TestCpu {
  explicit TestCpu(std::size_t workers);

  Pool pool;
  Machine machine;
  NestedPools pools{pool, machine.topology.cpus};
  CpuDevice device{pools};
};

// The value, or an exception that fails the test.
template <typename T>
T present(const std::optional<T>& optional) {
  if (!optional) throw std::logic_error("a value is missing");
  return *optional;
}
template <typename T>
const T& present(const T* pointer) {
  if (pointer == nullptr) throw std::logic_error("a value is missing");
  return *pointer;
}

// From "device/probe/case".
ResultId id_of(std::string_view text);
// Whether the result lacks figures for a cause outside the hardware.
inline bool is_obstructed(const Result& result) {
  return result.no_figure() != nullptr && result.no_figure()->obstructed();
}

}  // namespace cubeprobe
