// Reads what is cached for this machine. With no cache folder, nothing is.
#pragma once

#include <map>

#include "app/config/settings.hpp"
#include "lib/io/formats/cache_folder.hpp"

namespace cubeprobe::app {

class Lookup {
 public:
  // Inside a program that `cubeprobe run` started, this describes the machine as `run` saw it.
  explicit Lookup(const Settings& settings);
  Lookup(const Settings& settings, DeviceReport device);

  // The CPU, unless the settings name one GPU and nothing else.
  [[nodiscard]] const DeviceReport& device() const { return device_; }
  [[nodiscard]] const Calibration& calibration() const { return cached_.calibration; }
  [[nodiscard]] const TunedPrograms& programs() const { return cached_.programs; }

  // Null if `id` is not cached. Warns if the next sweep would not trust the entry.
  [[nodiscard]] const CacheEntry* find(const ResultId& id) const;
  // Like `find`, but throws an Unavailable that tells the user to sweep with `options`.
  [[nodiscard]] const CacheEntry& require(const ResultId& id, std::string_view options) const;

  [[noreturn]] void refuse(const std::string& name, std::string_view options) const;

  // The environment variables that let a child's lookups see the same machine and cache.
  [[nodiscard]] std::map<std::string, std::string> inheritance() const;

 private:
  const Settings& settings_;
  std::vector<CpuId> mask_;
  DeviceReport device_;
  formats::Cached cached_;
};

// What `get` and `run` answer with.
struct Answer {
  ResultId id;
  const CacheEntry& entry;
  std::string_view configuration;  // Which of the entry's points `point` is.
  const CachedPoint& point;
  Advice advice;
};

// Answers with `point`, or with every core where a guest may need more in another placement.
Answer answer_with(const ResultId& id, const CacheEntry& entry, std::string_view configuration,
                   const CachedPoint& point, const Machine& machine);

Answer answer(const Lookup& lookup, const Query& query);

}  // namespace cubeprobe::app
