#include "app/outputs.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "app/console.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/fleet.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::app {
namespace {

namespace fs = std::filesystem;

const views::Format& format_for(const fs::path& file, const views::Format* asked) {
  const std::string extension = lower_case(file.extension().string());
  const views::Format& json = views::format_named("json");
  // Several formats use the .json extension.
  if (extension.empty() || extension == json.extension) return asked == nullptr ? json : *asked;
  const auto usual = std::ranges::find(views::all_formats(), extension, &views::Format::extension);
  if (usual == views::all_formats().end()) {
    if (asked != nullptr) return *asked;
    throw UsageError(
        "--output: no format goes with {:?}; use .json, .html, .prom, .xml, .md or .csv, or write "
        "json:{}",
        file.extension().string(), file.string());
  }
  if (asked != nullptr && asked != &*usual) {
    throw UsageError("--format {0} and {1:?} contradict each other; write --output {0}:{1}",
                     asked->name, file.string());
  }
  return *usual;
}

std::string rendered(const views::Format& format, const views::Answer& answer) {
  views::Rendered made = format.render(answer);
  for (const std::string& warning : made.warnings)
    log_warning(fmt::format("{}: {}", format.name, warning));
  return std::move(made.text);
}

// False if that failed, which is logged.
bool write_output(const Output& output, const views::Answer& answer) {
  try {
    write_atomically(output.file, rendered(*output.format, answer));
    return true;
  } catch (const Unavailable& error) {
    spdlog::error("{}", error.what());
    return false;
  }
}

void require_topic(const views::Format* format, views::Topic topic) {
  if (format == nullptr || format->has(topic)) return;
  throw UsageError("this command has no {} format; use {}", format->name,
                   joined(views::format_names(topic)));
}

// Whatever is wrong with a path is reported when it is read.
std::vector<fs::path> files_to_read(const Settings& settings) {
  std::vector<fs::path> files;
  for (const auto& file : {settings.config_file, settings.topology_file, settings.fleet.expect}) {
    if (file) files.push_back(*file);
  }
  std::vector<fs::path> paths = settings.gate.baseline;
  std::ranges::copy(settings.gate.candidates, std::back_inserter(paths));
  if (settings.repeat) paths.push_back(*settings.repeat);
  for (const fs::path& path : paths) {
    if (path == "-") files.emplace_back("/dev/stdin");
    try {
      std::ranges::copy(formats::saved_files({&path, 1}), std::back_inserter(files));
    } catch (const UsageError&) {
      files.push_back(path);
    }
  }
  return files;
}

// Either may not exist yet, as with the baseline of a first `check --learn`.
bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent) ||
         (absent && fs::weakly_canonical(fs::absolute(one), absent) ==
                        fs::weakly_canonical(fs::absolute(other), absent));
}

}  // namespace

const views::Format& format_of(const Output& output, const Settings& settings) {
  return output.format != nullptr ? *output.format : format_for(output.file, settings.format);
}

Outputs::Outputs(const Settings& settings, views::Topic topic,
                 const formats::Replacement& replacement)
    : files_(settings.outputs),
      printed_(files_.empty() ? settings.format : nullptr),
      room_(settings.details ? views::Room::text : views::Room::screen) {
  const views::Format* const json = &views::format_named("json");
  if (settings.json) printed_ = json;
  require_topic(printed_, topic);
  const std::vector<fs::path> inputs =
      files_.empty() ? std::vector<fs::path>{} : files_to_read(settings);
  std::map<fs::path, const views::Format*> taken;
  for (Output& output : files_) {
    const fs::path& file = output.file;
    output.format = &format_of(output, settings);
    require_topic(output.format, topic);
    const auto is_it = [&](const fs::path& input) { return is_same_file(file, input); };
    // `fleet report` may keep its own output in the folder that it reads.
    if (!fs::is_other(file) && std::ranges::any_of(inputs, is_it) &&
        !formats::is_fleet_report(file))
      throw UsageError("--output {:?} would replace a file that is being read", file.string());
    require_writable(file);
    if (fs::is_other(file)) continue;
    if (taken.try_emplace(fs::weakly_canonical(fs::absolute(file)), output.format).first->second !=
        output.format)
      throw UsageError("--output names {:?} for two formats", file.string());
    formats::require_replaceable(file,
                                 output.format == json ? replacement : formats::Replacement{});
  }
}

void Outputs::supersede(const views::Answer& answer) const {
  for (const Output& output : files_) {
    if (!is_ordinary_file(output.file)) continue;
    try {
      write_atomically(output.file, rendered(*output.format, answer));
    } catch (const Unavailable&) {
      std::error_code read_only;  // The command's own answer will fail too, and say why.
      fs::resize_file(output.file, 0, read_only);  // Emptying a file works on a full disk.
    }
  }
}

void Outputs::save_interim(const views::Answer& answer) const {
  for (const Output& output : files_) {
    std::error_code unreachable;
    if (is_ordinary_file(output.file) || !fs::exists(output.file, unreachable))
      write_output(output, answer);
  }
}

ExitCode Outputs::save(const views::Answer& answer, ExitCode code) const {
  for (const Output& output : files_) {
    if (!write_output(output, answer) && code == ExitCode::ok) code = ExitCode::unavailable;
  }
  return code;
}

ExitCode Outputs::deliver(const views::Answer& answer, ExitCode code,
                          const views::Document& postscript) const {
  code = save(answer, code);
  delivered_ = true;
  if (printed_ != nullptr) {
    print(rendered(*printed_, answer));
  } else {
    show(views::document_of(answer, room_));
    show(postscript);
  }
  return code;
}

}  // namespace cubeprobe::app
