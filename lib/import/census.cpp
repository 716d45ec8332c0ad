#include "lib/import/census.hpp"

#include "lib/core/text.hpp"
#include "lib/import/report.hpp"

namespace cubeprobe {

Roll read_roll(const Json& document, const std::filesystem::path& file) {
  try {
    const JsonField root(document);
    require_known_schema(root);
    Roll roll{.created_at = root["created_at"].timestamp(),
              .problem = root["problem"].text_or_empty()};
    for (const JsonField& node : root["nodes"].required_items()) {
      roll.nodes.push_back({node["host"].text(),
                            node["status"].one_of<Attendance>(attendance_names),
                            node["reason"].text_or_empty(), node["file"].text_or_empty(),
                            node["label"].text_or_empty(),
                            node["reported_at"].given() ? node["reported_at"].timestamp() : ""});
    }
    return roll;
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", printable(file.string()), error.what());
  }
}

LoadedCensus load_census(std::span<const std::filesystem::path> paths,
                         const std::string& group_label) {
  for (const std::filesystem::path& path : paths) {
    if (std::error_code error;
        std::filesystem::status(path, error).type() == std::filesystem::file_type::not_found) {
      throw UsageError("can't read {:?}: {}", path.string(), error.message());
    }
  }
  LoadedCensus loaded;
  auto& [census, files] = loaded;
  for (const std::filesystem::path& file : saved_files(paths, roll_extension)) {
    try {
      const Json document = load_document(file);
      if (document.contains("outliers")) continue;
      if (document.contains("nodes") && !document.contains("results")) {
        census.add(read_roll(document, file));
      } else {
        for (const Report& report : read_saved(document, file).reports)
          census.add(node_of(report, group_label));
      }
    } catch (const UsageError& error) {
      census.add(DamagedFile{file.string(), error.what()});
    }
    files.push_back(file);
  }
  if (!census.has_hosts()) {
    if (!census.last_problem().empty()) {
      throw UsageError("the last fleet run gave no report: {}", printable(census.last_problem()));
    }
    throw UsageError("{}", census.damaged().empty() ? "the files hold no report"
                                                    : census.damaged().front().error);
  }
  return loaded;
}

}  // namespace cubeprobe
