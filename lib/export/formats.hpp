// The output formats. Each has a file of its own.
#pragma once

#include <span>
#include <string>

#include "lib/export/dossier.hpp"
#include "lib/fleet/fleet.hpp"

namespace cubeprobe {

template <typename Findings>
struct Writer {
  std::string (*render)(const Findings&) = nullptr;
  // What it has no place for, as warnings.
  std::vector<std::string> (*omissions)(const Findings&) = nullptr;
};

enum class Topic { reports, fleet };

struct Format {
  std::string name;
  std::string extension;  // That stands for it, if any does.
  Writer<Dossier> reports;
  Writer<Fleet> fleet;

  [[nodiscard]] bool has(Topic topic) const {
    return topic == Topic::fleet ? fleet.render != nullptr : reports.render != nullptr;
  }
};

std::span<const Format> all_formats();
// Of those that have the topic, or of all.
std::vector<std::string> format_names(std::optional<Topic> topic = std::nullopt);
// Throws UsageError.
const Format& format_named(std::string_view name);

std::string render_json(const Dossier& dossier);
std::string render_prometheus(const Dossier& dossier);
std::string render_junit(const Dossier& dossier);
std::string render_markdown(const Dossier& dossier);
std::string render_csv(const Dossier& dossier);
std::string render_html(const Dossier& dossier);

}  // namespace cubeprobe
