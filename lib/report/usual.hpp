// What other machines with a like CPU read from memory. The figures are in data/usual-read.csv.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe {

// The rates are in B/s, on all the cores. About nine machines in ten lie between `low` and `high`.
struct UsualRead {
  std::string family;
  std::size_t cores = 0;
  double low = 0;
  double median = 0;
  double high = 0;
  std::size_t machines = 0;  // Those that the figures are from.

  // "Others with 2 Milan cores read 33 to 65 GB/s."
  [[nodiscard]] std::string sentence() const;
};

// For as many cores as this process may use. Nothing if too few such machines are known.
std::optional<UsualRead> usual_read_of(const DeviceReport& cpu);

struct ReadBesideUsual {
  const Result* result = nullptr;
  double rate = 0;  // Of its plain loop if it has one, since the others were measured so.
  UsualRead usual;
  bool is_in_doubt = false;

  [[nodiscard]] std::string sentence() const;
};

// Nothing unless the report has a read of memory on all those cores, and they have a usual rate.
std::optional<ReadBesideUsual> read_beside_usual(const Report& report);

}  // namespace cubeprobe
