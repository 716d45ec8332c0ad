#include "lib/report/cpu_family.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "lib/base/text.hpp"
#include "lib/report/data_tables.hpp"

namespace cubeprobe {

CpuFamily family_of(const DeviceReport& cpu) {
  static const std::vector<DataRow> rows = data_rows("cpu-families");
  const std::string design = design_of(cpu);
  const std::string maker = cpu.platform ? cpu.platform->vendor : "";
  const std::string name = lower_case(design.starts_with("0x") ? maker : cpu.name);
  const auto row = std::ranges::find_if(rows, [&](const DataRow& each) {
    return each.matches("signature", design) && each.matches("name", name);
  });
  if (row == rows.end()) return {};
  return {row->text("family"),
          row->count("channels"),
          row->count(row->text("enough").empty() ? "channels" : "enough"),
          row->count("least"),
          row->count("top"),
          row->count("shared"),
          row->number("cluster") * 1e9};
}

std::string name_with_family(const DeviceReport& cpu) {
  const std::string family = family_of(cpu).name;
  // Such as "EPYC 9R14", "i5-8400" or "N100". A hypervisor may give the family itself, as in
  // "EPYC-Rome" or "Xeon Processor (Cascadelake)".
  const bool has_model = fnmatch("*[0-9][0-9A-Z][0-9]*", cpu.name.c_str(), 0) == 0;
  const bool has_family = cpu.name.find(family) != std::string::npos || cpu.name.ends_with(')');
  return has_model || has_family ? cpu.name : fmt::format("{} ({})", cpu.name, family);
}

}  // namespace cubeprobe
