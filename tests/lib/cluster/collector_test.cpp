#include "lib/cluster/collector.hpp"

#include <random>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/reports.hpp"

namespace cubeprobe::cluster {
namespace {

using Statuses = std::map<std::string, std::string>;

// It could pass for a frame, a label or a tag.
constexpr const char* sly_label = "@cubeprobe:1:2:0:1:x [1,0]<stdout>: n9: é\n";

std::string framed(const Json& message, const std::string& label = "",
                   const std::string& sender = "") {
  std::string text;
  for (const std::string& frame :
       frames_of(message, sender + message.at("host").get<std::string>())) {
    text += label + frame;
  }
  return text;
}

std::string said_by(const std::string& host, const std::string& label = "",
                    const std::string& sender = "") {
  Report report = report_of(std::vector<double>(8, 1e9));
  report.host = host;
  report.labels["sly"] = sly_label;
  return framed(hello_message(host, ""), label, sender) +
         framed(report_message(host, report), label, sender);
}

struct Listening {
  std::vector<Report> kept;
  Collector collector;

  explicit Listening(Collector::Setup setup = {}) : collector(keeping(std::move(setup))) {}

  Collector::Setup keeping(Collector::Setup setup) {
    setup.keep = [this](const Report& report, const Json&) {
      return kept.emplace_back(report).host;
    };
    return setup;
  }
  Statuses hear(const std::string& output, const std::string& errors = "",
                const std::optional<std::string>& overdue = {}) {
    LabelledLines out([&](const LabelledLine& line) { collector.take_output(line); });
    LabelledLines error([&](const LabelledLine& line) { collector.take_error(line); });
    out.add(output);
    out.finish();
    error.add(errors);
    Statuses statuses;
    for (const RollEntry& entry : collector.roll(overdue).nodes)
      statuses[entry.host] = name_of(entry.status);
    return statuses;
  }
};

TEST_CASE("reports survive Open MPI's way of cutting lines and mixing the pieces") {
  std::mt19937 chance(GENERATE(range(0U, 20U)));
  std::vector<std::string> left{said_by("n1"), said_by("n2"), said_by("n3")};
  std::string output;
  while (!std::ranges::all_of(left, &std::string::empty)) {
    const std::size_t rank = chance() % left.size();
    const std::string piece =
        left[rank].substr(0, std::min(1 + chance() % 900, left[rank].find('\n') + 1));
    left[rank].erase(0, piece.size());
    if (!piece.empty()) output += fmt::format("[1,{}]<stdout>:{}", rank, piece);
  }
  Listening listening;
  CHECK(listening.hear(output) ==
        Statuses{{"n1", "reported"}, {"n2", "reported"}, {"n3", "reported"}});
  for (const Report& report : listening.kept) CHECK(report.labels.at("sly") == sly_label);
}

TEST_CASE("a report with any one character changed is never kept as another") {
  const std::string whole = said_by("n1");
  const std::size_t start = whole.find('\n') + 1;
  for (std::size_t at = start; at < whole.size(); at += 37) {
    std::string damaged = whole;
    damaged[at] = damaged[at] == '7' ? '8' : '7';
    Listening listening;
    CHECK(listening.hear(damaged + "\n" + said_by("n2")) ==
          Statuses{{"n1", "garbled"}, {"n2", "reported"}});
    CHECK(listening.kept.size() == 1);
  }
}

TEST_CASE("each way for a node to fail is told apart, and chatter harms no report") {
  const std::string output = "Welcome!\nno line end" + said_by("n1", " 0: ") +
                             " 1: @cubeprobe-node:n2\n 1: \x01\xff junk\n" +
                             framed(hello_message("n4", "n[1-4]"), " 3: ") +
                             framed(failure_message("n5", NodeOutcome::timed_out, "slow"));
  CHECK(Listening({.expected = fleet::parse_hosts("n6 N1.example")}).hear(output) ==
        Statuses{{"n1", "reported"},
                 {"n2", "garbled"},
                 {"n3", "silent"},
                 {"n4", "failed"},
                 {"n5", "timed-out"},
                 {"n6", "silent"}});
  CHECK(Listening().hear(output, "", "late").at("n4") == "timed-out");
}

TEST_CASE("a launcher's labels name the hosts on which nothing ran, if they are names") {
  const std::string errors =
      "n2: ssh: no route\nclush: n2: exited with exit code 255\nNOTICE: a new key\ngpu7: gone\n";
  CHECK(
      Listening({.own_labels = {"clush"}}).hear(said_by("n1", "n1: ") + "n3: junk\n", errors) ==
      Statuses{{"n1", "reported"}, {"n2", "failed"}, {"n3", "garbled"}, {"gpu7", "inconclusive"}});
  CHECK(Listening().hear("Warning: old key\n" + said_by("n1")) == Statuses{{"n1", "reported"}});
}

TEST_CASE("two tasks on one node measure each other, and so prove nothing") {
  CHECK(Listening().hear(said_by("n1", "", "a") + said_by("n1", "", "b")) ==
        Statuses{{"n1", "inconclusive"}});
}

TEST_CASE("a report with a wrong result is kept, and its node has failed") {
  Report report = report_of(std::array{1e9});
  report.results[0] = {.id = id_of("cpu/bandwidth/read"),
                       .outcome = NoFigure{Cause::wrong_result, "wrong result: x"}};
  Listening listening;
  CHECK(listening.hear(framed(report_message("n1", report))) == Statuses{{"n1", "failed"}});
  CHECK(listening.kept.size() == 1);
  CHECK(listening.collector.roll({}).exit_code() == ExitCode::hardware_fault);
}

}  // namespace
}  // namespace cubeprobe::cluster
