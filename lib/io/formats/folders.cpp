#include "lib/io/formats/folders.hpp"

#include <algorithm>
#include <set>

#include <sys/stat.h>

#include <spdlog/spdlog.h>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::formats {
namespace {

class Lister {
 public:
  explicit Lister(std::string_view further) : further_(further) {}

  void add_named(const std::filesystem::path& path) {
    if (!std::filesystem::is_directory(path)) {
      if (is_new(path)) listing.files.push_back(path);
    } else if (is_new(path) && !add_folder(path)) {
      throw UsageError("{}: the folder has no .json file", printable(path.string()));
    }
  }

  Listing listing;

 private:
  // Links can lead to one file or folder twice. A missing file is new, so that reading it fails.
  bool is_new(const std::filesystem::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) != 0 || seen_.emplace(status.st_dev, status.st_ino).second;
  }

  // False if no file in it has a report's name.
  bool add_folder(const std::filesystem::path& top) {
    static const std::set<std::string> of_reports{".json", ".jsonl", ".ndjson", ".gz"};
    static const std::set<std::string> of_outputs{".html", ".prom",  ".xml", ".md",
                                                  ".csv",  ".hosts", ".roll"};
    std::set<std::filesystem::path> paths;
    using Entries = std::filesystem::recursive_directory_iterator;
    for (Entries entry(top, std::filesystem::directory_options::follow_directory_symlink);
         entry != end(entry); ++entry) {
      const std::string name = entry->path().filename().string();
      // An archive from macOS has a ._ file beside each real one.
      const bool is_clutter = name == ".git" || name.starts_with("._");
      std::error_code dangling;
      if (!is_clutter && !entry->is_directory(dangling)) {
        paths.insert(entry->path());
      } else if (is_clutter || !is_new(entry->path())) {
        entry.disable_recursion_pending();
      }
    }
    bool any = false;
    for (const std::filesystem::path& path : paths) {
      const std::string extension = lower_case(path.extension().string());
      if (("/" + path.lexically_relative(top).string()).find("/.") != std::string::npos) {
        if (of_reports.contains(extension)) listing.others.push_back(path);
      } else if (of_reports.contains(extension) || extension == further_) {
        any = true;
        if (is_new(path)) listing.files.push_back(path);
      } else if (!of_outputs.contains(extension)) {
        listing.others.push_back(path);
      }
    }
    return any;
  }

  std::string_view further_;
  std::set<std::pair<dev_t, ino_t>> seen_;
};

}  // namespace

Listing list_files(std::span<const std::filesystem::path> paths, std::string_view further) {
  Lister lister(further);
  for (const std::filesystem::path& path : paths) {
    try {
      lister.add_named(path);
    } catch (const std::filesystem::filesystem_error& error) {
      throw UsageError("can't read {:?}: {}", path.string(), error.code().message());
    }
  }
  Listing& listing = lister.listing;
  std::erase_if(listing.others,
                [&](const auto& other) { return std::ranges::count(paths, other) > 0; });
  return listing;
}

void warn_of_others(const Listing& listing) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const std::filesystem::path& path : listing.others)
    names.push_back(printable(path.string()));
  if (names.empty()) return;
  spdlog::warn("not read, since a report's name ends in .json, .jsonl or .gz and is not hidden: {}",
               some_of(names, most_named));
}

}  // namespace cubeprobe::formats
