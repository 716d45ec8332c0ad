#include "lib/io/formats/replacing.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "lib/base/files.hpp"
#include "lib/base/input_file.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::formats {
namespace {

// Every report names its tool's method near its start, and only a verdict has much before it.
bool seems_to_hold_runs(const std::filesystem::path& file) {
  std::string start(mib, '\0');
  try {
    InputFile(file).sgetn(start.data(), std::ssize(start));
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): what came before is enough.
  }
  return start.find("\"method_version\"") != std::string::npos &&
         start.find("\"tool\"") != std::string::npos;
}

std::set<std::string> hashes_of(std::span<const Report> reports) {
  std::set<std::string> hashes;
  for (const Report& report : reports)
    hashes.insert(stable_hash(json_line(report_to_json(report))));
  return hashes;
}

bool is_earlier_answer(std::span<const Saved> documents, Replacement::Kind kind) {
  if (documents.size() != 1 || documents.front().is_baseline) return false;
  return kind ==
         (documents.front().comparison ? Replacement::Kind::verdict : Replacement::Kind::report);
}

}  // namespace

void require_replaceable(const std::filesystem::path& file, const Replacement& replacement) {
  if (!is_ordinary_file(file)) return;
  std::vector<Saved> documents;
  try {
    documents = load_saved(file);
  } catch (const UsageError&) {
    if (!seems_to_hold_runs(file)) return;
    throw UsageError(
        "--output {:?} would replace runs that can't be read; remove it first if they "
        "are not needed",
        file.string());
  }
  if (is_earlier_answer(documents, replacement.kind)) return;
  const std::set<std::string> kept = hashes_of(replacement.reports);
  std::size_t lost = 0;
  for (const Saved& saved : documents) {
    if (kept.empty() || !std::ranges::includes(kept, hashes_of(saved.reports)))
      lost += saved.reports.size();
  }
  if (lost == 0) return;
  const bool is_baseline = documents.size() > 1 || documents.front().is_baseline;
  throw UsageError(
      "--output {:?} would replace {}; {}", file.string(),
      is_baseline ? "a baseline of " + counted(lost, "run") : counted(lost, "stored run"),
      is_baseline ? "`cubeprobe baseline` extends it, or remove it first"
                  : "name another file, or remove it first");
}

}  // namespace cubeprobe::formats
