// `cubeprobe complete -- WORD...` prints the last word's completions for the scripts in
// configs/completions: a word, a tab and its help on each line, or "FILES" to offer files too.
#include <algorithm>

#include "app/command_table.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"

namespace cubeprobe::app {
namespace {

std::string offer(const std::string& typed, const std::string& word, const std::string& help = "") {
  return word.starts_with(typed) ? word + "\t" + help + "\n" : "";
}

std::string offer_values(const Parameter& parameter, const std::string& typed) {
  const std::string earlier =
      parameter.placeholder == "LIST" ? typed.substr(0, typed.rfind(',') + 1) : "";
  std::string lines;
  for (const std::string& choice : parameter.choices) lines += offer(typed, earlier + choice);
  for (const char* const path : {"FILE", "DIR"}) {
    if (parameter.placeholder.find(path) != std::string::npos) return lines + "FILES\n";
  }
  return lines;
}

std::string offer_parameters(const Command& command, const std::string& previous,
                             const std::string& typed) {
  const std::vector<Parameter> parameters = command.parameters();
  for (const Parameter& each : parameters) {
    const bool named = (each.is_operand() ? each.alias : each.name) == previous;
    if (named && !each.placeholder.empty()) return offer_values(each, typed);
  }
  const auto operand = std::ranges::find_if(parameters, &Parameter::is_operand);
  if (operand != parameters.end() && !typed.starts_with('-')) return offer_values(*operand, typed);
  std::string lines = offer(typed, "--help", "Show the usual options") +
                      offer(typed, "--help-all", "Show every option");
  for (const Parameter& each : parameters) {
    if (!each.is_operand()) lines += offer(typed, each.name, each.help);
  }
  const bool more_files = std::ranges::any_of(parameters, &Parameter::takes_many);
  return more_files && !typed.starts_with('-') ? "FILES\n" : lines;
}

std::string completions(std::vector<std::string> words) {
  const std::string typed = words.empty() ? "" : words.back();
  if (!words.empty()) words.pop_back();
  if (std::ranges::count(words, "--") > 0) return "FILES\n";
  std::string name;
  for (const std::string& word : words) {
    if (std::ranges::count(command_words(name), word) > 0) name += (name.empty() ? "" : " ") + word;
  }
  if (command_words(name).empty()) {
    return offer_parameters(*std::ranges::find(all_commands(), name, &Command::name), words.back(),
                            typed);
  }
  std::string lines = typed.starts_with('-') ? offer(typed, "--help", "Show the commands") : "";
  if (name.empty() && typed.starts_with('-'))
    lines += offer(typed, "--version", "Show the version");
  for (const Command& command : all_commands()) {
    if (command.parent() != name || command.help.empty()) continue;
    lines += offer(typed, command.last_word(), command.help);
  }
  return lines;
}

}  // namespace

ExitCode complete_command(const Settings& settings) {
  print(completions(settings.arguments));
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
