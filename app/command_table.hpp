// The table of commands. With the options, it defines the parser, manual page and completions.
#pragma once

#include "app/config/options.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe::app {

inline constexpr std::string_view program_summary =
    "Measures this machine, checks its health, and tunes and gates your programs.";

// A flag or an operand as one command shows it.
struct Parameter {
  std::string name;  // "--size", or "files" for an operand.
  std::string placeholder;
  std::string help;
  std::string heading;
  std::vector<std::string> choices;
  std::string alias;  // "-v", or the flag that an operand may also be given as.

  [[nodiscard]] bool is_operand() const { return !name.starts_with('-'); }
  [[nodiscard]] bool takes_many() const { return placeholder.ends_with("..."); }
};

struct Command {
  std::string name;  // "sweep" or "cache show".
  std::string help;  // Empty for an internal command, which is not listed.
  ExitCode (*handler)(const Settings&) = nullptr;  // Null if the command only has subcommands.
  std::vector<OptionGroup> groups;
  std::vector<Parameter> own;      // One with the name of a shared option takes its place.
  std::string trailing;            // What may follow "--".
  std::string preset = "default";  // The preset that supplies the defaults.
  views::Topic topic = views::Topic::reports;  // What its output is of, which limits the formats.

  [[nodiscard]] bool takes(OptionGroup group) const;
  [[nodiscard]] std::vector<Parameter> parameters() const;
  [[nodiscard]] std::string parent() const;
  [[nodiscard]] std::string last_word() const { return name.substr(name.rfind(' ') + 1); }
};

// A parent comes before its subcommands.
std::span<const Command> all_commands();
// The listed subcommands of `parent`, which is empty for the program itself.
std::vector<std::string> command_words(const std::string& parent);

}  // namespace cubeprobe::app
