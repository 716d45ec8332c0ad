#include "lib/report/usual.hpp"

#include <algorithm>
#include <cmath>

#include "lib/machine/memory.hpp"
#include "lib/report/data_tables.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe {
namespace {

std::size_t usable_cores(const Machine& machine) {
  if (machine.topology.cpus.empty()) return 0;
  return group_by(first_cpus(machine, full_launch(machine)), &Cpu::core).size();
}

}  // namespace

std::string UsualRead::sentence() const {
  return fmt::format("Others with {} {} core{} read {:.0f} to {:.0f} GB/s.", cores, family,
                     cores == 1 ? "" : "s", low / 1e9, high / 1e9);
}

std::optional<UsualRead> usual_read_of(const DeviceReport& cpu) {
  static const std::vector<DataRow> rows = data_rows("usual-read");
  // These share their signatures with servers, and have fewer channels.
  for (const char* const line : {"Ryzen", "Core(TM)", " W-"}) {
    if (cpu.name.find(line) != std::string::npos) return std::nullopt;
  }
  const std::size_t cores = usable_cores(cpu.machine);
  const std::string design = design_of(cpu);
  const DataRow* below = nullptr;
  const DataRow* above = nullptr;
  for (const DataRow& row : rows) {  // A family's rows are in order of their cores.
    if (!row.matches("signature", design)) continue;
    if (row.count("cores") <= cores) below = &row;
    if (row.count("cores") >= cores && above == nullptr) above = &row;
  }
  if (below == nullptr || above == nullptr || above->count("cores") > 2 * below->count("cores"))
    return std::nullopt;
  // Between two rows, a rate is taken to grow as a power of the cores.
  const double from = below->number("cores");
  const double part = above == below ? 0
                                     : std::log(static_cast<double>(cores) / from) /
                                           std::log(above->number("cores") / from);
  const auto rate = [&](const std::string& column) {
    return 1e9 * below->number(column) *
           std::pow(above->number(column) / below->number(column), part);
  };
  return UsualRead{
      below->text("family"), cores,
      rate("low"),           rate("median"),
      rate("high"),          std::min(below->count("machines"), above->count("machines"))};
}

std::string ReadBesideUsual::sentence() const {
  const std::string here = format_rate(rate, "B/s");
  return fmt::format(
      "{} {} machine reads {}{}.", usual.sentence(),
      result->figures()->plain_loop() == nullptr ? "This" : "With untuned code like theirs, this",
      here, is_in_doubt ? ", though that figure is in doubt" : "");
}

std::optional<ReadBesideUsual> read_beside_usual(const Report& report) {
  const DeviceReport* const cpu = find_device(report, "cpu");
  const auto read = std::ranges::find_if(report.results, [](const Result& each) {
    return each.description.subject == Subject::memory_read && each.id.is_of_cpu();
  });
  if (cpu == nullptr || read == report.results.end() || read->figures() == nullptr ||
      !read->exceeds_cache || policy_as_workload(cpu->machine))
    return std::nullopt;
  const Figures& figures = *read->figures();
  std::size_t most_workers = figures.fastest.workers;
  for (const Point& shape : figures.shapes()) most_workers = std::max(most_workers, shape.workers);
  const auto usual = usual_read_of(*cpu);
  if (!usual || most_workers < usual->cores) return std::nullopt;
  const Point* const plain = figures.plain_loop();
  return ReadBesideUsual{
      &*read, plain == nullptr ? figures.value() : std::min(plain->value, figures.value()), *usual,
      !Trust(report).doubts_of(*read).empty()};
}

}  // namespace cubeprobe
