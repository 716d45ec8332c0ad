#include "app/outputs.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "app/console.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

const views::Format& format_for(const std::filesystem::path& file, const views::Format* asked) {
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

template <typename Input>
std::string rendered(const std::string& name, const views::Writer<Input>& writer,
                     const Input& input) {
  if (writer.omissions != nullptr) {
    for (const std::string& each : writer.omissions(input))
      log_warning(fmt::format("{}: {}", name, each));
  }
  return writer.render(input);
}

void require_topic(const views::Format* format, views::Topic topic) {
  if (format == nullptr || format->has(topic)) return;
  throw UsageError("this command has no {} format; use {}", format->name,
                   joined(views::format_names(topic)));
}

}  // namespace

Outputs::Outputs(const Settings& settings, std::span<const std::filesystem::path> inputs,
                 views::Topic topic)
    : files_(settings.outputs), printed_(files_.empty() ? settings.format : nullptr) {
  namespace fs = std::filesystem;
  if (settings.json) printed_ = &views::format_named("json");
  require_topic(printed_, topic);
  std::map<fs::path, const views::Format*> taken;
  for (auto& [format, file] : files_) {
    if (format == nullptr) format = &format_for(file, settings.format);
    require_topic(format, topic);
    require_writable(file);
    if (fs::is_other(file)) continue;
    if (taken.try_emplace(fs::weakly_canonical(fs::absolute(file)), format).first->second !=
        format) {
      throw UsageError("--output names {:?} for two formats", file.string());
    }
    for (const fs::path& input : inputs) {
      std::error_code absent;
      if (!fs::equivalent(file, input, absent)) continue;
      throw UsageError("--output {:?} would replace a file that is being read", file.string());
    }
  }
}

std::string Outputs::render(const views::Format& format, const views::ExportInput& input) {
  return rendered(format.name, format.reports, input);
}

std::string Outputs::render(const views::Format& format, const fleet::Fleet& input) {
  return rendered(format.name, format.fleet, input);
}

std::string Outputs::render(const views::Format& format, const SideBySide& input) {
  return rendered(format.name, format.diff, input);
}

bool Outputs::save_each(const Renderer& render_as) const {
  bool saved = true;
  for (const auto& [format, file] : files_) {
    try {
      write_atomically(file, render_as(*format));
    } catch (const Unavailable& error) {
      spdlog::error("{}", error.what());
      saved = false;
    }
  }
  return saved;
}

ExitCode Outputs::deliver_each(const Renderer& render_as, const std::string& text,
                               ExitCode code) const {
  if (!save_each(render_as) && code == ExitCode::ok) code = ExitCode::unavailable;
  delivered_ = true;
  print(printed_ == nullptr ? text : render_as(*printed_));
  return code;
}

}  // namespace cubeprobe::app
