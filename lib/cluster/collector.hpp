// Both ends of `fleet run`: the messages that a node sends, and the collector that turns the
// launcher's output into a roll of outcomes. This code uses no clock and no files.
#pragma once

#include <set>

#include "lib/analysis/fleet/hosts.hpp"
#include "lib/cluster/frames.hpp"
#include "lib/cluster/labelled_lines.hpp"
#include "lib/report/report.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::cluster {

// A wrapper shell prints this and the node's name before it starts cubeprobe.
inline constexpr std::string_view node_marker = "@cubeprobe-node:";
// The environment variable in which the wrapper shell lists all the nodes, if it knows them.
inline constexpr const char* roster_variable = "CUBEPROBE_ROSTER";

// A node sends a hello message, and then either a report or a failure.
Json hello_message(const std::string& host, const std::string& roster);
Json report_message(const std::string& host, const Report& report);
Json failure_message(const std::string& host, NodeOutcome status, const std::string& reason);

class Collector {
 public:
  struct Setup {
    fleet::HostList expected;
    // The launcher's own names. A line with one of these labels is not from a node.
    std::set<std::string> own_labels;
    // Saves a report, and gives its file's name. It may throw Unavailable.
    std::function<std::string(const Report&, const Json&)> keep;
  };

  explicit Collector(Setup setup) : setup_(std::move(setup)) {}

  // False if the line is neither a node marker nor a message frame.
  bool take_output(const LabelledLine& line);
  void take_error(const LabelledLine& line);

  [[nodiscard]] std::size_t started() const { return hosts_.size(); }
  [[nodiscard]] std::size_t finished() const { return finished_; }

  // `overdue` is the reason for nodes that were still running, if the launcher had to be stopped.
  [[nodiscard]] Roll roll(const std::optional<std::string>& overdue) const;

 private:
  struct Host {
    std::set<std::string> senders;
    std::string label;
    bool began_answer = false;
    std::optional<RollEntry> entry;
  };
  struct Noise {
    std::string output;  // The last line of each stream.
    std::string error;
  };

  void take_message(const Arrival& arrival, const Json& message, const std::string& label);
  RollEntry answer_of(const std::string& host, const Json& message);
  void note_noise(const LabelledLine& line, std::string Noise::* stream);
  [[nodiscard]] RollEntry unanswered(const std::string& name, const Host& host,
                                     const std::optional<std::string>& overdue) const;

  // Adds the nodes that are known only from the labels of their lines.
  void add_labelled(Roll& roll, fleet::HostIndex& heard) const;

  Setup setup_;
  FrameReader frames_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, std::string> host_of_sender_;
  std::map<std::string, Noise> noise_;  // By label.
  std::string roster_;
  std::string problem_;
  std::size_t finished_ = 0;
};

}  // namespace cubeprobe::cluster
