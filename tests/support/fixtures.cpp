#include "support/fixtures.hpp"

#include <cstdlib>
#include <fstream>

#include "lib/base/text.hpp"
#include "lib/machine/affinity.hpp"
#include "lib/machine/discover.hpp"

namespace cubeprobe {
namespace {

void set_variable(const char* name, const char* value) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): tests run one at a time.
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cubeprobe-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("can't make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void ScratchFolder::write(const std::filesystem::path& name, const std::string& content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name) << content;
}

ScopedVariable::ScopedVariable(const char* name, const char* value)
    : name_(name), previous_(environment(name)) {
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() {
  set_variable(name_, previous_ ? previous_->c_str() : nullptr);
}

Machine imagined_machine(const std::string& description, const Slices& slices,
                         const Limits& limits) {
  return usable_machine(topology_from_description(description), limits, slices);
}

std::filesystem::path real_topologies() {
  return std::filesystem::path(PROJECT_FOLDER) / "../shared/topologies";
}

Machine real_machine(const std::string& name, const Slices& slices) {
  return usable_machine(topology_from_xml(real_topologies() / (name + ".xml")), {}, slices);
}

std::vector<CpuId> some_cpus(std::size_t count) {
  const std::vector<CpuId> allowed = thread_affinity();
  std::vector<CpuId> cpus(count);
  for (std::size_t i = 0; i < count; ++i) cpus[i] = allowed[i % allowed.size()];
  return cpus;
}

TestCpu::TestCpu(std::size_t workers)
    : pool(some_cpus(workers), {.spin = Switch::off}),
      machine(imagined_machine("numa:2 l3:1(size=65536) core:2 pu:1", {.max_workers = workers})) {}

ResultId id_of(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  return {parts.at(0), parts.at(1), parts.at(2)};
}

}  // namespace cubeprobe
