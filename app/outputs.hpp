// Where a command's output goes: to files, and to standard output.
#pragma once

#include "app/config/settings.hpp"
#include "app/console.hpp"
#include "lib/base/files.hpp"
#include "lib/io/formats/replacing.hpp"

namespace cubeprobe::app {

// The format of an output: that of its prefix, of --format or of its extension.
const views::Format& format_of(const Output& output, const Settings& settings);

class Outputs {
 public:
  // Checks the outputs before any work is done. Throws an Error if a file has no format, can't be
  // written, is one that the command reads, or holds runs that `replacement` would destroy.
  Outputs(const Settings& settings, views::Topic topic, const formats::Replacement& replacement);

  [[nodiscard]] std::span<const Output> files() const { return files_; }
  // Whether standard output gets a format such as JSON instead of the terminal view.
  [[nodiscard]] bool prints_format() const { return printed_ != nullptr; }
  [[nodiscard]] bool has_delivered() const { return delivered_; }

  // Overwrites those of the files that exist, so that an earlier answer can't be taken for this
  // command's if it is killed. A failed write is logged, and doesn't stop the others.
  template <typename Input>
  void supersede(const Input& input) const {
    save_each([&](const views::Format& format) { return render(format, input); }, is_ordinary_file);
  }
  template <typename Input>
  void save(const Input& input) const {
    save_each([&](const views::Format& format) { return render(format, input); });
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
  // NOLINTNEXTLINE(modernize-use-nodiscard): a failure is logged.
  bool save_each(const Renderer& render_as,
                 bool (*wanted)(const std::filesystem::path&) = nullptr) const;
  [[nodiscard]] ExitCode deliver_each(const Renderer& render_as, const std::string& text,
                                      ExitCode code) const;

  std::vector<Output> files_;  // No `format` is null.
  const views::Format* printed_ = nullptr;
  mutable bool delivered_ = false;
};

}  // namespace cubeprobe::app
