// Where a command's output goes: to files, and to standard output.
#pragma once

#include "app/config/settings.hpp"
#include "app/console.hpp"

namespace cubeprobe::app {

class Outputs {
 public:
  // Checks the outputs before any work is done. Throws an Error if a file has no format, can't be
  // written, or is one of the `inputs`.
  explicit Outputs(const Settings& settings, std::span<const std::filesystem::path> inputs = {},
                   views::Topic topic = views::Topic::reports);

  [[nodiscard]] std::span<const Output> files() const { return files_; }
  // Whether standard output gets a format such as JSON instead of the terminal view.
  [[nodiscard]] bool prints_format() const { return printed_ != nullptr; }
  [[nodiscard]] bool has_delivered() const { return delivered_; }

  // Writes the files. A failed write is logged, and doesn't stop the others.
  template <typename Input>
  void save(const Input& input) const {
    save_each([&](const views::Format& format) { return render(format, input); });
  }
  template <typename Input>
  [[nodiscard]] std::vector<FileText> texts_of(const Input& input) const {
    std::vector<FileText> texts;
    for (const auto& [format, file] : files_) texts.push_back({file, render(*format, input)});
    return texts;
  }
  // Saves the files, and prints the chosen format or else `text`. Returns `code`, or `unavailable`
  // if it was ok and a write failed.
  template <typename Input>
  [[nodiscard]] ExitCode deliver(const Input& input, const std::string& text,
                                 ExitCode code = ExitCode::ok) const {
    return deliver_each([&](const views::Format& format) { return render(format, input); }, text,
                        code);
  }

 private:
  using Renderer = std::function<std::string(const views::Format&)>;

  static std::string render(const views::Format& format, const views::ExportInput& input);
  static std::string render(const views::Format& format, const fleet::Fleet& input);
  static std::string render(const views::Format& format, const SideBySide& input);
  // False if a write failed.
  bool save_each(
      const Renderer& render_as) const;  // NOLINT(modernize-use-nodiscard): it is logged.
  [[nodiscard]] ExitCode deliver_each(const Renderer& render_as, const std::string& text,
                                      ExitCode code) const;

  std::vector<Output> files_;  // No `format` is null.
  const views::Format* printed_ = nullptr;
  mutable bool delivered_ = false;
};

}  // namespace cubeprobe::app
