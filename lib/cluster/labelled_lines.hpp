// Cuts a launcher's output into lines, each with the label of the task or host that printed it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cubeprobe::cluster {

struct LabelledLine {
  std::string label;  // Empty if the line has none.
  std::string text;
};

// srun, clush and pdsh put "LABEL: " before each line. Open MPI puts "[JOB,RANK]<stdout>:" before
// each piece that it reads, and a piece can end within a line and be followed by another rank's.
class LabelledLines {
 public:
  explicit LabelledLines(std::function<void(const LabelledLine&)> reader)
      : reader_(std::move(reader)) {}

  void add(std::string_view bytes);
  // Passes any unterminated lines to the reader.
  void finish();

 private:
  void take_line(std::string_view line);

  std::function<void(const LabelledLine&)> reader_;
  std::string line_;
  std::map<std::string, std::string> unfinished_;  // By Open MPI's label.
};

}  // namespace cubeprobe::cluster
