#include "app/help.hpp"

#include <algorithm>

#include "app/examples.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/terminal/text.hpp"

namespace cubeprobe::app {
namespace {

// A name, and its help from this column on.
std::string help_item(const std::string& name, const std::string& help, std::size_t column) {
  const std::string lead = "  " + name;
  if (lead.size() + 2 <= column) return views::paragraph(views::padded(lead, column), help);
  return lead + "\n" + views::paragraph(views::padded("", column), help);
}

std::string command_item(const std::string& name) {
  const Command& command = *std::ranges::find(all_commands(), name, &Command::name);
  return help_item(command.last_word(), command.help, 12);
}

// Under their headings, which keep the order in which they first appear.
std::string parameter_items(std::vector<Parameter> parameters, bool has_headings) {
  std::string text;
  while (!parameters.empty()) {
    const std::string heading = has_headings ? parameters.front().heading : "";
    const auto others = std::ranges::stable_partition(parameters, [&](const Parameter& each) {
      return !has_headings || each.heading == heading;
    });
    text += fmt::format("\n{}:\n", heading.empty() ? "Options" : heading);
    for (const Parameter& each : std::span(parameters.begin(), others.begin())) {
      const std::string flag = (each.alias.empty() ? "" : each.alias + ", ") + each.name + " ";
      text += help_item(std::string(trim((each.is_operand() ? "" : flag) + each.placeholder)),
                        each.help, 26);
    }
    parameters.erase(parameters.begin(), others.begin());
  }
  return text;
}

std::string command_help(const Command& command, bool whole) {
  const Examples& examples = examples_of(command.name);
  std::vector<Parameter> shown = command.parameters();
  const std::size_t hidden = std::erase_if(shown, [&](const Parameter& each) {
    return !whole && !each.is_operand() && std::ranges::count(examples.usual_flags, each.name) == 0;
  });
  std::string text = fmt::format("{}.\n\nUsage: cubeprobe {}\n", command.help, usage_of(command));
  if (command.handler == nullptr) text += "\nCommands:\n";
  for (const std::string& word : command_words(command.name))
    text += command_item(command.name + " " + word);
  text += "\n" + examples.text + "\n" + parameter_items(shown, whole);
  if (const std::string lists = value_lists(command, shown); !lists.empty()) text += "\n" + lists;
  if (hidden > 0) text += fmt::format("\n--help-all shows {}.\n", counted(hidden, "more option"));
  return text;
}

}  // namespace

std::string command_overview() {
  const std::vector<std::pair<std::string, std::vector<std::string>>> questions{
      {"What can this machine do?", {"sweep", "report", "devices", "topology"}},
      {"Is that normal, and if not, why?", {"doctor", "diff", "soak"}},
      {"What should my program use, and how close does it come?",
       {"tune", "run", "get", "ceiling", "cache"}},
      {"Is it, or my code, still as fast as it was?", {"check", "baseline", "compare", "fleet"}}};
  std::string text;
  for (const auto& [question, commands] : questions) {
    text += question + "\n";
    for (const std::string& command : commands) text += command_item(command);
  }
  return text +
         "\n`check` measures now and gives a verdict; `compare` gives one on saved reports;\n"
         "`diff` shows them side by side, with no verdict; `report` only converts them.\n";
}

std::string usage_of(const Command& command) {
  if (command.handler == nullptr) return command.name + " COMMAND [OPTION]...";
  std::string usage = command.name + " [OPTION]...";
  for (const Parameter& each : command.own) {
    if (each.is_operand())
      usage += " " + (each.takes_many() ? each.placeholder : "[" + each.placeholder + "]");
  }
  if (command.trailing.empty()) return usage;
  const bool is_needed = command.name == "tune" || command.name == "run";
  return usage + (is_needed ? " -- " + command.trailing : " [-- " + command.trailing + "]");
}

std::string value_lists(const Command& command, std::span<const Parameter> shown) {
  std::string text;
  if (const auto probe = std::ranges::find(shown, "--probe", &Parameter::name);
      probe != shown.end())
    text += views::paragraph("Probes: ", joined(probe->choices));
  if (command.takes(OptionGroup::files))
    text += views::paragraph("Formats: ", joined(views::format_names(command.topic)));
  return text;
}

std::string help_text(const std::string& command, bool whole) {
  if (!command.empty())
    return command_help(*std::ranges::find(all_commands(), command, &Command::name), whole);
  return fmt::format(
      "{}\n\nUsage: cubeprobe COMMAND [OPTION]..., or cubeprobe --version\n\n{}\n{}\n",
      program_summary, command_overview(), examples_of("").text);
}

}  // namespace cubeprobe::app
