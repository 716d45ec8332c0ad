#include "lib/report/cpu_family.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "lib/base/text.hpp"
#include "lib/report/data_tables.hpp"

namespace cubeprobe {
namespace {

bool fits(const char* pattern, const std::string& text) {
  return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace

CpuFamily family_of(const DeviceReport& cpu) {
  static const std::vector<DataRow> rows = data_rows("cpu-families");
  const std::string design = design_of(cpu);
  const std::string maker = cpu.platform ? cpu.platform->vendor : "";
  const std::string name = lower_case(design.starts_with("0x") ? maker : cpu.name);
  const auto row = std::ranges::find_if(rows, [&](const DataRow& each) {
    return each.matches("signature", design) && each.matches("name", name);
  });
  if (row == rows.end()) return {};
  CpuFamily family{row->text("family"),
                   row->count("channels"),
                   row->count(row->text("enough").empty() ? "channels" : "enough"),
                   row->count("least"),
                   row->count("top"),
                   row->count("shared"),
                   row->number("cluster") * 1e9};
  // Intel's cheaper models run their memory slower whatever its population.
  if (fits("*@(bronze|silver|gold 5|gold 6430|gold 64??n|e5-[24][46][0-4])*", name))
    family.shared_mts = 0;
  return family;
}

std::string name_with_family(const DeviceReport& cpu) {
  const std::string family = family_of(cpu).name;
  // Such as "EPYC 9R14", "i5-8400" or "N100". A hypervisor may give the family itself, as in
  // "EPYC-Rome" or "Xeon Processor (Cascadelake)".
  const bool has_model = fits("*[0-9][0-9A-Z][0-9]*", cpu.name);
  const bool has_family = cpu.name.find(family) != std::string::npos || cpu.name.ends_with(')');
  return has_model || has_family ? cpu.name : fmt::format("{} ({})", cpu.name, family);
}

}  // namespace cubeprobe
