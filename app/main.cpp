// Reads the command line, runs the command, and turns what went wrong into an exit status.
#include <algorithm>
#include <new>

#include <CLI/CLI.hpp>
#include <spdlog/spdlog.h>

#include "app/command_table.hpp"
#include "app/commands.hpp"
#include "app/config/config_file.hpp"
#include "app/config/layers.hpp"
#include "app/config/options.hpp"
#include "app/config/values.hpp"
#include "app/console.hpp"
#include "app/help.hpp"
#include "app/verdict.hpp"
#include "lib/base/command_line.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

void add_parameter(CLI::App& parser, const Parameter& parameter) {
  const std::string names =
      parameter.alias.empty() ? parameter.name : parameter.alias + "," + parameter.name;
  CLI::Option* added = parameter.placeholder.empty()
                           ? parser.add_flag(names)->disable_flag_override()
                           : parser.add_option(names);
  if (parameter.takes_many()) added->expected(1, -1)->allow_extra_args();
  parameter.is_operand() && !parameter.takes_many() ? added->take_last() : added->take_all();
}

void add_commands(CLI::App& app) {
  for (const Command& command : all_commands()) {
    CLI::App& parent = command.parent().empty() ? app : *app.get_subcommand(command.parent());
    CLI::App& parser = *parent.add_subcommand(command.last_word());
    for (const Parameter& parameter : command.parameters()) add_parameter(parser, parameter);
  }
}

// One level of the chosen command, such as `cache` in `cache show`: its parser and full name.
struct Level {
  const CLI::App* parser;
  std::string name;
};

// The levels, from the program itself down to the chosen subcommand.
std::vector<Level> chosen_levels(const CLI::App& app) {
  std::vector<Level> levels{{&app, ""}};
  while (!levels.back().parser->get_subcommands().empty()) {
    const CLI::App* const parser = levels.back().parser->get_subcommands().front();
    levels.push_back({parser, std::string(trim(levels.back().name + " " + parser->get_name()))});
  }
  return levels;
}

std::string stray_word_hint(const CLI::App& parser, const std::string& word) {
  const auto takes = [&](const char* flag) { return parser.get_option_no_throw(flag) != nullptr; };
  if (takes("--baseline")) return "files follow an option, as in --baseline " + printable(word);
  if (presets().contains(word)) return "did you mean --config " + word + "?";
  return takes("--probe") ? "lists take commas, as in --access read,copy" : "see --help";
}

// Rejects unknown arguments here, because CLI11 would not suggest what was meant.
void reject_leftovers(const Level& level) {
  const CLI::App& parser = *level.parser;
  const std::vector<std::string> leftovers = parser.remaining();
  if (leftovers.empty()) return;
  const std::string& word = leftovers.front();
  const auto command = std::ranges::find(all_commands(), level.name, &Command::name);
  const std::string divider = command == all_commands().end() || command->trailing.empty()
                                  ? ""
                                  : "put -- before " + command->trailing;
  if (!word.starts_with('-')) {
    if (word == "help") throw UsageError("help is an option; write --help");
    if (parser.get_subcommands().empty() && !command_words(level.name).empty()) {
      pick_name(word, command_words(level.name), "command");
    }
    const bool may_be_a_file = divider.empty() || word.ends_with(".json");
    throw UsageError("unexpected argument {:?}; {}", word,
                     may_be_a_file ? stray_word_hint(parser, word) : divider);
  }
  std::vector<std::string> known;
  for (const CLI::Option* option : parser.get_options()) known.push_back(option->get_name());
  const std::string flag = word.substr(0, word.find('='));
  const auto meant = near_miss(flag, known);
  throw UsageError("{} has no option {:?}; {}{}", level.name.empty() ? "cubeprobe" : level.name,
                   flag, meant ? fmt::format("did you mean {}?", *meant) : "see --help-all",
                   divider.empty() ? "" : " (" + divider + ")");
}

// The values given for a flag or operand. Empty if the command has no such parameter.
std::vector<std::string> given_for(const Level& level, const std::string& name) {
  const CLI::Option* const option = level.parser->get_option_no_throw(name);
  return option == nullptr ? std::vector<std::string>{} : option->results();
}

Layer flag_layer(const Command& command, std::span<const Level> levels) {
  Layer layer;
  for (const auto& [parser, name] : levels) {
    for (const Option& option : all_options()) {
      const CLI::Option* given = parser->get_option_no_throw("--" + option.name);
      if (given == nullptr || given->empty()) continue;
      layer[option.name] = {
          option.type == OptionType::flag ? std::vector<std::string>{"true"} : given->results(),
          "--" + option.name};
    }
  }
  if (std::ranges::count(command.own, "files", &Parameter::name) > 0)
    layer["candidate"] = {given_for(levels.back(), "files"), command.name};
  return layer;
}

// The words of --against. It measures no hardware, so flags for that would be silently ignored.
std::vector<std::string> old_command(const std::string& text, const Layer& flags) {
  using enum OptionGroup;
  constexpr std::array unused{baseline, learning, own_benchmark, repeats, time_limit, slices};
  for (const Option& option : all_options()) {
    if (flags.contains(option.name) &&
        (is_of_workload(option) || std::ranges::count(unused, option.group) > 0))
      throw UsageError("--against runs only the two commands; leave out --{}", option.name);
  }
  try {
    return split_command(text);
  } catch (const UsageError& error) {
    throw UsageError(
        "--against: {}{}", error.what(),
        text.find("{threads}") == std::string::npos ? "" : ". Only tune and run fill in {threads}");
  }
}

Settings settings_of(const Command& command, std::span<const Level> levels) {
  Layer flags = flag_layer(command, levels);
  // Measuring commands take a list of accesses. Others take one, by default the config's first.
  const auto asked =
      command.takes(OptionGroup::probe) ? Layer::node_type{} : flags.extract("access");
  const std::vector<std::string> config = given_for(levels.back(), "--config");
  Settings settings = resolve_settings(
      flags, config.empty() ? std::nullopt : std::optional(config.back()), command.preset);
  settings.arguments = given_for(levels.back(), "job");
  // A shared config may set options that this command doesn't take.
  if (!command.takes(OptionGroup::format)) settings.format = nullptr;
  if (!command.takes(OptionGroup::device)) settings.devices = {"cpu"};
  if (!command.takes(OptionGroup::baseline)) settings.gate.baseline.clear();
  if (!command.takes(OptionGroup::repeat)) settings.repeat.reset();
  if (!command.takes(OptionGroup::duration)) settings.request.duration.reset();
  if (!command.takes(OptionGroup::learning)) settings.gate.rules.learns = false;
  if (command.name == "get" && !flags.contains("name")) settings.command.name.reset();
  if (const auto old = given_for(levels.back(), "--against"); !old.empty())
    settings.gate.against = old_command(old.back(), flags);
  for (const char* const name : {"probe", "access"}) {
    if (settings.request.duration && flags.contains(name))
      throw UsageError("a soak has a workload of its own; leave out --{}", name);
  }
  // A shared config's outputs and devices are for sweeps. A roofline must not replace a report.
  if (command.name == "ceiling" && !flags.contains("output")) settings.outputs.clear();
  if (command.name == "ceiling" && !flags.contains("device")) settings.devices = {"cpu"};
  settings.query.access_is_given = !asked.empty();
  settings.query.access =
      lower_case(trim(asked ? asked.mapped().texts.back() : settings.request.accesses.front()));
  return settings;
}

// As settings_of, but a command that gives verdicts also records a mistake in its output files.
Settings settings_or_record_why(const Command& command, std::span<const Level> levels) {
  try {
    for (const Level& level : levels) reject_leftovers(level);
    return settings_of(command, levels);
  } catch (const Error& error) {
    if (!command.takes(OptionGroup::verdict)) throw;
    // The inputs are kept so that none of them is overwritten.
    const std::set<std::string> of_files{"output",   "format",    "host",
                                         "baseline", "candidate", "expect"};
    Layer flags = flag_layer(command, levels);
    std::erase_if(flags, [&](const auto& flag) { return !of_files.contains(flag.first); });
    Settings settings = resolve_settings(flags, std::nullopt, command.preset);
    for (const std::string& config : given_for(levels.back(), "--config"))
      settings.config_file = config;
    // A stray word may be an argument of the user's command, and so a secret.
    const bool has_stray_word =
        !command.trailing.empty() && !levels.back().parser->remaining().empty();
    record_failure(settings, command.topic,
                   has_stray_word ? "the command line has an unexpected word" : error.what());
    throw;
  }
}

ExitCode run(std::span<char*> words) {
  // The words after "--" belong to another program, even if they look like options.
  const auto divider = std::ranges::find(words, std::string_view("--"));
  const std::vector<std::string> trailing(std::ranges::next(divider, 1, words.end()), words.end());

  CLI::App app("", "cubeprobe");
  app.allow_extras()->require_subcommand(0, 1)->ignore_case();
  app.set_version_flag("--version", "cubeprobe " CUBEPROBE_VERSION);
  app.set_help_all_flag("--help-all");
  add_commands(app);
  try {
    app.parse(static_cast<int>(divider - words.begin()), words.data());
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return ExitCode::ok;
  } catch (const CLI::Success& request) {
    print(help_text(chosen_levels(app).back().name, request.get_name() == "CallForAllHelp"));
    return ExitCode::ok;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see --help", error.what());
  }

  const std::vector<Level> levels = chosen_levels(app);

  const std::string& name = levels.back().name;
  const auto command = std::ranges::find(all_commands(), name, &Command::name);
  if (command == all_commands().end() || command->handler == nullptr) {
    for (const Level& level : levels) reject_leftovers(level);
    fmt::print(stderr, "{}\n", help_text(name, /*whole=*/false));
    throw UsageError("{} needs a command", levels.back().parser->get_name());
  }
  if (!trailing.empty() && command->trailing.empty()) {
    throw UsageError(
        "unexpected argument {:?}; only tune, run, check, baseline and fleet run take any after --",
        trailing.front());
  }
  Settings settings = settings_or_record_why(*command, levels);
  settings.arguments.insert(settings.arguments.end(), trailing.begin(), trailing.end());
  set_verbosity(settings.verbosity);
  // `run` leaves signals alone, so that its program still ignores those that were ignored.
  if (command->handler != run_command) handle_signals();
  return command->handler(settings);
}

ExitCode run_reporting_errors(int argc, char** argv) {
  try {
    reserve_standard_streams();
    start_console();
    return run({argv, static_cast<std::size_t>(argc)});
  } catch (const Error& error) {
    spdlog::error("{}", printable(error.what()));
    return error.code();
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory");
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
  return ExitCode::unavailable;
}

}  // namespace
}  // namespace cubeprobe::app

int main(int argc, char** argv) {
  return static_cast<int>(cubeprobe::app::run_reporting_errors(argc, argv));
}
