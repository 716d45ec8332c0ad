// The cache folder: one file per device fingerprint, shared by sweeps that may run at once.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/report/tuning.hpp"

namespace cubeprobe::formats {

// `cubeprobe` under XDG_CACHE_HOME, else under HOME/.cache. Nothing if neither is set.
std::optional<std::filesystem::path> default_cache_folder();

// What one device's file holds.
struct Cached {
  Calibration calibration;
  TunedPrograms programs;
};

class CacheFolder {
 public:
  // A cache error never ends a sweep; it is passed to `warn`.
  CacheFolder(std::filesystem::path folder, std::function<void(const std::string&)> warn,
              Seconds lock_wait = std::chrono::seconds(10));

  [[nodiscard]] std::filesystem::path file_of(const DeviceReport& device) const;
  // Every device's file, in order of name.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  // Empty if the device's file is missing or unusable. A damaged one is set aside.
  [[nodiscard]] Cached load(const DeviceReport& device) const;
  // Merges the report's results into the file. False if nothing changed or the write failed.
  [[nodiscard]] bool store(const Report& report, const DeviceReport& device) const;
  [[nodiscard]] bool store(const std::string& name, const TunedProgram& program,
                           const DeviceReport& device) const;
  // Removes every device's file and counts them, but leaves other files and those of a newer
  // version. Throws Unavailable.
  [[nodiscard]] std::size_t clear() const;

 private:
  struct Contents;
  // Writes the file if `change` gives true, and holds the lock meanwhile.
  bool update(const DeviceReport& device, const std::function<bool(Contents&)>& change) const;
  [[nodiscard]] Contents read(const DeviceReport& device) const;
  [[nodiscard]] Contents read_setting_damage_aside(const DeviceReport& device) const;

  std::filesystem::path folder_;
  std::function<void(const std::string&)> warn_;
  Seconds lock_wait_;
};

}  // namespace cubeprobe::formats
