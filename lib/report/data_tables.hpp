// The CSV files in data/, which are built into the program.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/report/report.hpp"

namespace cubeprobe {

// Their texts, by the file's name without its extension.
const std::map<std::string, std::string_view>& data_files();

// A row's fields, by the names in the file's header.
class DataRow {
 public:
  explicit DataRow(std::map<std::string, std::string> fields) : fields_(std::move(fields)) {}

  [[nodiscard]] const std::string& text(const std::string& column) const {
    return fields_.at(column);
  }
  // 0 if the field is empty.
  [[nodiscard]] double number(const std::string& column) const;
  [[nodiscard]] unsigned count(const std::string& column) const {
    return static_cast<unsigned>(number(column));
  }
  // Whether the field, as a shell pattern, matches `value`.
  [[nodiscard]] bool matches(const std::string& column, const std::string& value) const;

 private:
  std::map<std::string, std::string> fields_;
};

// Lines that are blank or start with # are left out.
std::vector<DataRow> data_rows(const std::string& name);

// How the tables name a CPU's design: "vendor-family-model", or on Arm "implementer-part".
std::string design_of(const DeviceReport& cpu);

}  // namespace cubeprobe
