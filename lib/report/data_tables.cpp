#include "lib/report/data_tables.hpp"

#include <sstream>
#include <stdexcept>

#include <fnmatch.h>

#include "lib/base/text.hpp"

namespace cubeprobe {

double DataRow::number(const std::string& column) const {
  double value = 0;
  std::istringstream(text(column)) >> value;
  return value;
}

bool DataRow::matches(const std::string& column, const std::string& value) const {
  return fnmatch(text(column).c_str(), value.c_str(), FNM_EXTMATCH) == 0;
}

std::vector<DataRow> data_rows(const std::string& name) {
  std::vector<std::string> columns;
  std::vector<DataRow> rows;
  for (const std::string& line : lines_of(data_files().at(name))) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> fields = split(line, ',');
    if (columns.empty()) {
      columns = fields;
      continue;
    }
    if (fields.size() != columns.size()) {
      throw std::logic_error(
          fmt::format("data/{}.csv: {:?} must have {} fields", name, line, columns.size()));
    }
    std::map<std::string, std::string> named;
    for (std::size_t at = 0; at < columns.size(); ++at) named[columns[at]] = fields[at];
    rows.emplace_back(std::move(named));
  }
  return rows;
}

std::string design_of(const DeviceReport& cpu) {
  std::vector<std::string> parts = split(cpu.conditions.cpu_signature, '-');
  parts.resize(parts.front().starts_with("0x") ? 2 : 3);
  return joined(parts, "-");
}

}  // namespace cubeprobe
