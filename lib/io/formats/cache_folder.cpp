#include "lib/io/formats/cache_folder.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/lock.hpp"
#include "lib/io/formats/cache.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::formats {
namespace {

namespace fs = std::filesystem;

constexpr Bytes largest_file = 16 * mib;

// Runs `action`, and gives the reason if the file system refused it.
template <typename Action>
std::optional<std::string> failure_of(Action action) {
  try {
    action();
    return std::nullopt;
  } catch (const std::system_error& error) {
    return error.code().message();
  } catch (const Error& error) {
    return error.what();
  }
}

// Matches only cache file names, since the folder may also hold the user's own files.
std::vector<fs::path> files_ending(const fs::path& folder, const std::string& ending) {
  std::string pattern = "*-";
  for (int digit = 0; digit < 16; ++digit) pattern += "[0-9a-f]";
  pattern += ".cache.json" + ending;
  std::vector<fs::path> found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) == 0) found.push_back(entry);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

struct CacheFolder::Contents {
  Json document;  // Kept whole, so that fields this version doesn't know survive a merge.
  Cached cached;
  std::optional<std::string> damage;
};

std::optional<fs::path> default_cache_folder() {
  // The XDG specification says to ignore a relative path.
  const auto xdg = environment("XDG_CACHE_HOME");
  if (xdg && xdg->starts_with('/')) return fs::path(*xdg) / "cubeprobe";
  if (const auto home = environment("HOME")) return fs::path(*home) / ".cache" / "cubeprobe";
  return std::nullopt;
}

CacheFolder::CacheFolder(fs::path folder, std::function<void(const std::string&)> warn,
                         Seconds lock_wait)
    : folder_(std::move(folder)), warn_(std::move(warn)), lock_wait_(lock_wait) {}

fs::path CacheFolder::file_of(const DeviceReport& device) const {
  return folder_ / fmt::format("{}-{}.cache.json", backend_of(device.id), device.fingerprint);
}

std::vector<fs::path> CacheFolder::files() const {
  return files_ending(folder_, "");
}

// Throws for a file that must be left as it is: one that is unreadable, or from a newer version.
CacheFolder::Contents CacheFolder::read(const DeviceReport& device) const {
  const fs::path file = file_of(device);
  Contents empty{.document =
                     empty_cache_document(backend_of(device.id), device.name, device.fingerprint)};
  if (!fs::exists(file)) return empty;
  if (fs::file_size(file) > largest_file) {
    empty.damage = "it is larger than " + format_size(largest_file);
    return empty;
  }
  const std::string text = read_file(file, largest_file);
  try {
    const Json document = parse_json(text);
    if (from_newer_version(document)) {
      throw Unavailable("{} is from a newer version of cubeprobe", file.filename().string());
    }
    const std::size_t most_workers =
        device.gpu ? gpu_cube_units : device.machine.topology.cpus.size();
    return {document,
            {calibration_from_json(document, most_workers, device.gpu ? device.id : ""),
             programs_from_json(document, most_workers)}};
  } catch (const UsageError& error) {
    empty.damage = error.what();
    return empty;
  }
}

// The caller must hold the lock, or this could rename a good file that was just written.
CacheFolder::Contents CacheFolder::read_setting_damage_aside(const DeviceReport& device) const {
  Contents contents = read(device);
  if (contents.damage) {
    const std::string aside = file_of(device).string() + ".damaged";
    fs::rename(file_of(device), aside);
    warn_(fmt::format("a damaged cache file was set aside as {:?}: {}", aside, *contents.damage));
  }
  return contents;
}

Cached CacheFolder::load(const DeviceReport& device) const {
  Cached cached;
  const auto failure = failure_of([&] {
    Contents contents = read(device);
    if (contents.damage) {
      const FileLock lock(folder_ / ".lock", lock_wait_);
      contents = read_setting_damage_aside(device);
    }
    cached = std::move(contents.cached);
  });
  if (failure) warn_(fmt::format("can't use the cache in {:?}: {}", folder_.string(), *failure));
  return cached;
}

bool CacheFolder::update(const DeviceReport& device,
                         const std::function<bool(Contents&)>& change) const {
  bool changed = false;
  const auto failure = failure_of([&] {
    fs::create_directories(folder_);
    const FileLock lock(folder_ / ".lock", lock_wait_);
    Contents contents = read_setting_damage_aside(device);
    changed = change(contents);
    if (changed) write_atomically(file_of(device), dump_json(contents.document));
  });
  if (failure) warn_(fmt::format("nothing was cached in {:?}: {}", folder_.string(), *failure));
  return changed && !failure;
}

bool CacheFolder::store(const Report& report, const DeviceReport& device) const {
  const Trust trust(report);
  std::vector<Result> results = report.results;
  results.insert(results.end(), report.yardsticks.begin(), report.yardsticks.end());
  return update(device, [&](Contents& contents) {
    const Calibration& calibration = contents.cached.calibration;
    bool changed = false;
    for (const Result& result : results) {
      if (result.id.device != device.id) continue;
      // Identical GPUs share a file, and a GPU's index varies by job, so the key omits the device.
      const std::string key = result.id.text().substr(device.gpu ? device.id.size() + 1 : 0);
      std::optional<CacheEntry> stored;
      if (calibration.contains(result.id)) stored = calibration.at(result.id);
      if (const auto entry = updated_entry(stored, result, trust, device, report.created_at)) {
        contents.document["entries"][key] = entry_to_json(*entry);
        changed = true;
      }
    }
    return changed;
  });
}

bool CacheFolder::store(const std::string& name, const TunedProgram& program,
                        const DeviceReport& device) const {
  return update(device, [&](Contents& contents) {
    contents.document["programs"][name] = program_to_json(program);
    return true;
  });
}

std::size_t CacheFolder::clear() const {
  std::size_t removed = 0;
  const auto failure = failure_of([&] {
    if (!fs::exists(folder_)) return;
    const FileLock lock(folder_ / ".lock", lock_wait_);
    for (const fs::path& file : files()) {
      bool newer = false;
      failure_of([&] { newer = from_newer_version(parse_json(read_file(file, largest_file))); });
      if (newer) {
        warn_(fmt::format("{:?} is from a newer version of cubeprobe, and stays", file.string()));
      } else if (fs::remove(file)) {
        ++removed;
      }
    }
    for (const fs::path& file : files_ending(folder_, ".damaged")) fs::remove(file);
  });
  if (failure) throw Unavailable("can't clear the cache in {:?}: {}", folder_.string(), *failure);
  return removed;
}

}  // namespace cubeprobe::formats
