// `cubeprobe man-page` prints cubeprobe(1), which the build installs.
#include <algorithm>
#include <set>

#include "app/command_table.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/examples.hpp"
#include "app/help.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

std::string roff(std::string_view text) {
  return escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}});
}

std::string roff_item(const std::string& name, const std::string& placeholder,
                      const std::string& help) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(name),
                     placeholder.empty() ? "" : " \\fI" + roff(placeholder) + "\\fR", roff(help));
}

std::string roff_flag(const Parameter& flag) {
  return roff_item(flag.alias.empty() ? flag.name : flag.alias + ", " + flag.name, flag.placeholder,
                   flag.help);
}

std::string roff_command(const Command& command) {
  const std::vector<Parameter> parameters = command.parameters();
  std::string flags;
  std::string own;
  for (const Parameter& each : parameters) {
    if (!each.is_operand()) flags += (flags.empty() ? "" : ", ") + each.name;
  }
  for (const Parameter& each : command.own) {
    own += each.is_operand() ? roff_item(each.placeholder, "", each.help) : roff_flag(each);
  }
  return fmt::format(".SS {}\n{}.\n{}.PP\nOptions: {}.\n.PP\n.nf\n{}\n.fi\n",
                     roff(usage_of(command)), roff(command.help), own, roff(flags),
                     roff(value_lists(command, parameters) + examples_of(command.name).text));
}

}  // namespace

ExitCode man_page_command(const Settings& /*settings*/) {
  std::string page =
      fmt::format(".TH CUBEPROBE 1 \"\" \"cubeprobe " CUBEPROBE_VERSION
                  "\"\n.nh\n.ad l\n"
                  ".SH NAME\ncubeprobe \\- measure a machine, and tune and gate programs on it\n"
                  ".SH SYNOPSIS\n\\fBcubeprobe\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n"
                  ".SH DESCRIPTION\n{}\n.PP\n.nf\n{}\n.fi\n.SH COMMANDS\n",
                  program_summary, roff(command_overview() + "\n" + examples_of("").text));
  std::map<std::string, std::string> by_heading;
  std::set<std::string> listed;
  for (const Command& command : all_commands()) {
    if (command.help.empty() || command.handler == nullptr) continue;
    page += roff_command(command);
    for (const Parameter& each : command.parameters()) {
      const bool is_own = std::ranges::count(command.own, each.name, &Parameter::name) > 0;
      if (!is_own && listed.insert(each.name).second) by_heading[each.heading] += roff_flag(each);
    }
  }
  page += ".SH OPTIONS\n";
  for (const auto& [title, items] : by_heading)
    page += title.empty() ? items : fmt::format(".SS {}\n{}", title, items);
  print(page + ".SH ENVIRONMENT\n" +
        roff_item("CUBEPROBE_CACHE_DIR", "", "The cache folder, in place of ~/.cache/cubeprobe") +
        roff_item("NO_COLOR", "", "No colour, even on a terminal") +
        ".SH SEE ALSO\nThe manual is in \\fIshare/cubeprobe/docs\\fR, under the same prefix as "
        "this page.\n"
        "Presets, JSON Schemas and examples are in \\fIshare/cubeprobe/configs\\fR.\n");
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
