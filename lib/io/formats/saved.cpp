#include "lib/io/formats/saved.hpp"

#include <istream>
#include <utility>

#include "lib/base/input_file.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/formats/verdict.hpp"

namespace cubeprobe::formats {
namespace {

namespace fs = std::filesystem;

// An error that already names its file.
struct FileError : UsageError {
  FileError(const fs::path& file, const UsageError& error)
      : UsageError("{}: {}", printable(file.string()), error.what()) {}
};

template <typename Action>
auto naming(const fs::path& file, Action action) {
  try {
    return action();
  } catch (const FileError&) {
    throw;
  } catch (const UsageError& error) {
    throw FileError(file, error);
  }
}

// A limit on the unpacked size of one part of a file.
struct SizeLimit {
  std::string_view part;
  Bytes most = 0;
  Bytes used = 0;

  void check(Bytes size) const {
    if (size > most) throw UsageError("{} is larger than the limit of {}", part, format_size(most));
  }
  // What came earlier has been parsed. Of the new block, only a little may belong to this part.
  void add_block(Bytes size) { check(std::exchange(used, used + size)); }
};

// Converts each report as it is parsed, since JSON takes several times a report's memory.
class DocumentReader {
 public:
  DocumentReader(const fs::path& file, const std::function<void(Document)>& take, bool keep_lines)
      : input_(file, [this](Bytes size) { add_block(size); }),
        take_(take),
        keep_lines_(keep_lines) {
    std::error_code unknown;
    if (const Bytes size = fs::file_size(file, unknown); !unknown) file_limit_.check(size);
  }

  void read() {
    std::istream stream(&input_);
    if (!skip_blanks()) throw UsageError("it is empty");
    if (input_.sgetc() == '<') throw UsageError("it is HTML or XML; give the .json report");
    // A document opens with a bracket, a comment or a byte-order mark.
    if (std::string_view("{[/\xef").find(static_cast<char>(input_.sgetc())) ==
        std::string_view::npos)
      throw UsageError("it is neither JSON in UTF-8 nor gzipped");
    do {
      const std::size_t count_before = count_;
      Json top = parse_next_json(
          stream, [this](std::string_view path, Json& object) { return take_item(path, object); },
          [this] { token_limit_.used = 0; });
      if (!top.is_array()) {
        finish(std::move(top));
      } else if (!top.empty() || count_ == 0) {
        throw UsageError("it is a list of something other than reports");
      } else if (count_ == count_before) {
        count_one();  // Or else empty lists could come without end.
      }
    } while (skip_blanks());
  }

 private:
  void add_block(Bytes size) {
    for (SizeLimit* const limit : {&token_limit_, &report_limit_, &file_limit_})
      limit->add_block(size);
  }

  // False at the end of the file.
  bool skip_blanks() {
    int next = input_.sgetc();
    while (next != EOF && std::isspace(next) != 0) next = input_.snextc();
    return next != EOF;
  }

  void count_one() {
    if (++count_ > most_saved_reports + 1)
      throw UsageError("it has more than the limit of {} reports", most_saved_reports);
  }

  void finish(Json json) {
    count_one();
    next_.json = std::move(json);
    take_(std::exchange(next_, {}));
    report_limit_.used = 0;
  }

  bool take_item(std::string_view path, Json& object) {
    if (path == "[]") {
      finish(std::move(object));
      return true;
    }
    if (path != ".reports[]" && path != "[].reports[]") return false;
    count_one();
    if (!next_.listed_error.empty()) return true;
    try {
      next_.listed.push_back(
          read_report(JsonField(object, fmt::format("reports[{}]", next_.listed.size()))));
      if (keep_lines_) next_.listed_lines.push_back(json_line(object));
      report_limit_.used = 0;
    } catch (const UsageError& error) {
      // The rest of the document may show a better reason, such as a newer schema.
      next_.listed_error = error.what();
    }
    return true;
  }

  SizeLimit token_limit_{"a string, a number, or a run of blanks and comments", mib};
  SizeLimit report_limit_{"a report", 64 * mib};
  SizeLimit file_limit_{"the file", 16 * gib};
  InputFile input_;
  const std::function<void(Document)>& take_;
  bool keep_lines_;
  Document next_;
  std::size_t count_ = 0;
};

}  // namespace

void for_each_document(const fs::path& file, const std::function<void(Document)>& take,
                       bool keep_lines) {
  naming(file, [&] { DocumentReader(file, take, keep_lines).read(); });
}

Saved read_saved(Document document, const fs::path& file) {
  return naming(file, [&]() -> Saved {
    const JsonField root(document.json);
    require_known_schema(root);
    if (!root["reports"].given() || root["tool"].given()) {
      if (!document.listed.empty()) throw UsageError("it is both a report and a list of reports");
      return {{read_report(root)}};
    }
    if (!document.listed_error.empty()) throw UsageError("{}", document.listed_error);
    Saved saved{std::move(document.listed), !root["verdict"].given()};
    for (const JsonField& report : root["reports"].items())
      saved.reports.push_back(read_report(report));
    if (!saved.is_baseline) saved.comparison = read_verdict(root, saved.reports);
    if (saved.is_baseline && saved.reports.empty()) throw UsageError("it holds no report");
    return saved;
  });
}

std::vector<Saved> load_saved(const fs::path& file) {
  std::vector<Saved> all;
  for_each_document(
      file, [&](Document document) { all.push_back(read_saved(std::move(document), file)); });
  return all;
}

std::vector<Report> load_reports(std::span<const fs::path> paths,
                                 const std::function<bool(const Saved&, const fs::path&)>& wanted) {
  std::vector<Report> reports;
  const Listing listing = list_files(paths);
  warn_of_others(listing);
  for (const fs::path& file : listing.files) {
    for (Saved& saved : load_saved(file)) {
      if (!wanted || wanted(saved, file))
        std::ranges::move(saved.reports, std::back_inserter(reports));
    }
  }
  if (reports.empty())
    throw UsageError("{}: it holds no report", printable(paths.front().string()));
  return reports;
}

std::string baseline_text(Json head, std::span<const std::string> report_lines) {
  if (report_lines.size() > most_saved_reports)
    throw Unavailable("a file can't hold more than {} reports", most_saved_reports);
  head.erase("reports");
  std::string text = json_line(head);
  text.pop_back();
  std::size_t size = text.size() + 32;
  for (const std::string& line : report_lines) size += line.size() + 2;
  text.reserve(size);
  text += R"(,"reports":[)";
  for (const std::string& line : report_lines)
    text.append(&line == report_lines.data() ? "\n" : ",\n").append(line);
  text += "\n]}\n";
  return text;
}

std::string saved_text(std::span<const Report> reports,
                       const std::optional<words::Comparison>& comparison) {
  if (!comparison && reports.size() == 1) return dump_json(report_to_json(reports.front()));
  Json json{{"schema_version", report_schema_version}};
  if (!comparison) {
    std::vector<std::string> lines;
    for (const Report& report : reports) lines.push_back(json_line(report_to_json(report)));
    return baseline_text(json, lines);
  }
  json.update(comparison_to_json(*comparison));
  json["reports"] = Json::array();
  for (const Report& report : reports) json["reports"].push_back(report_to_json(report));
  return dump_json(json);
}

}  // namespace cubeprobe::formats
