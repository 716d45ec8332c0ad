#include "lib/import/saved.hpp"

#include <algorithm>
#include <set>

#include <sys/stat.h>

#include "lib/core/files.hpp"
#include "lib/core/text.hpp"
#include "lib/import/report.hpp"
#include "lib/import/verdict.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

template <typename Action>
auto naming(const fs::path& file, Action action) {
  try {
    return action();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", printable(file.string()), error.what());
  } catch (const fs::filesystem_error& error) {
    throw UsageError("can't read {:?}: {}", file.string(), error.code().message());
  }
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view further) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    // Such as .git, and the ._ files of an archive from macOS.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (const std::string extension = lower_case(entry->path().extension().string());
               (extension == ".json" || extension == further) && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw UsageError("the folder has no .json file");
  std::ranges::sort(files);
  return files;
}

}  // namespace

Json load_document(const fs::path& file) {
  const std::string text = read_file(file, largest_saved_file);
  return naming(file, [&] {
    if (trim(text).empty()) throw UsageError("it is empty");
    if (trim(text).starts_with('<')) throw UsageError("it is HTML or XML; give the .json report");
    return parse_json(text);
  });
}

Saved read_saved(const Json& document, const fs::path& file) {
  return naming(file, [&]() -> Saved {
    const JsonField root(document);
    require_known_schema(root);
    if (!root["reports"].given() || root["tool"].given()) return {{read_report(root)}};
    Saved saved{.is_baseline = !root["verdict"].given()};
    if (!saved.is_baseline) saved.comparison = read_verdict(root);
    for (const JsonField& report : root["reports"].items())
      saved.reports.push_back(read_report(report));
    if (saved.is_baseline && saved.reports.empty()) throw UsageError("it holds no report");
    return saved;
  });
}

std::vector<fs::path> saved_files(std::span<const fs::path> paths, std::string_view further) {
  std::vector<fs::path> files;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const fs::path& path : paths) {
    naming(path, [&] {
      for (const fs::path& file :
           fs::is_directory(path) ? files_in(path, further) : std::vector{path}) {
        // A file that can't be found is named when it is read.
        struct stat status{};
        if (stat(file.c_str(), &status) != 0 || seen.emplace(status.st_dev, status.st_ino).second) {
          files.push_back(file);
        }
      }
    });
  }
  return files;
}

std::vector<Report> load_reports(std::span<const fs::path> paths,
                                 const std::function<bool(const Saved&, const fs::path&)>& wanted) {
  std::vector<Report> reports;
  for (const fs::path& file : saved_files(paths)) {
    Saved saved = load_saved(file);
    if (!wanted || wanted(saved, file))
      std::ranges::move(saved.reports, std::back_inserter(reports));
  }
  if (reports.empty())
    throw UsageError("{}: it holds no report", printable(paths.front().string()));
  return reports;
}

}  // namespace cubeprobe
