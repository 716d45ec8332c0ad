// The `ceiling` command: says the bound in words, in JSON and on a roofline.
#include "app/ceiling.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/base/files.hpp"
#include "lib/base/json.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/replacing.hpp"
#include "lib/io/views/html/kernel.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::app {
namespace {

Json limit_to_json(const std::optional<Limit>& limit, std::optional<Seconds> time) {
  if (!limit || !time) return {};
  return {{"id", limit->id.text()},
          {"value", limit->value},
          {"unit", limit->unit},
          {"workers", limit->workers},
          {"seconds", time->count()}};
}

class Explanation {
 public:
  Explanation(const Query& query, const Ceiling& found) : query_(query), found_(found) {}

  [[nodiscard]] Json json() const {
    Json usual;
    if (usual_) {
      usual = limit_to_json(found_.usual, usual_->least_time());
      usual["bound"] = name_of(usual_->bound());
      usual["share"] = or_null(share_of(*usual_));
    }
    const Roofline& best = found_.roofline;
    return {{"access", query_.access},
            {"bytes", or_null(query_.bytes)},
            {"working_set", found_.working_set},
            {"flops", or_null(query_.flops)},
            {"ceiling", found_.memory.value},
            {"seconds", best.least_time().count()},
            {"bound", name_of(best.bound())},
            {"measured_seconds", query_.seconds ? Json(query_.seconds->count()) : Json()},
            {"share", or_null(share_of(best))},
            {"memory", limit_to_json(found_.memory, best.memory)},
            {"compute", limit_to_json(found_.compute, best.compute)},
            {"launch", limit_to_json(found_.launch, best.launch)},
            {"ordinary_stores", gathers_ ? Json() : usual},
            {"small_pages", gathers_ ? usual : Json()},
            {"huge_page_gain", gathers_ && usual_ ? Json(gain()) : Json()}};
  }

  [[nodiscard]] std::vector<std::string> sentences() const {
    const Roofline& best = found_.roofline;
    std::vector<std::string> said{
        fmt::format("At least {}, bound by {}. The ceiling for {} at {} is {}.",
                    time_text(best.least_time()), name_of(best.bound()), query_.access,
                    format_size(found_.working_set), rate_text(found_.memory))};
    const bool differs = usual_ && gain() >= 0.01;
    if (gathers_ && usual_) {
      said.push_back(differs ? fmt::format("That needs huge pages, which make it {:.0f}% faster: "
                                           "on small pages it is at least {}.",
                                           gain() * 100, time_text(usual_->least_time()))
                             : "Huge pages would gain nothing.");
    } else if (differs) {
      said.push_back(
          fmt::format("With ordinary stores, which most programs use, it is at least {}.",
                      time_text(usual_->least_time())));
    }
    if (const auto share = share_of(best)) {
      said.push_back(
          fmt::format("Your kernel's {} reaches {:.0f}% of the bound{}. {}",
                      time_text(query_.seconds.value_or(Seconds{})), *share * 100,
                      differs ? fmt::format(", and {:.0f}% of the one with {}",
                                            share_of(*usual_).value_or(0) * 100, usual_name())
                              : "",
                      what_limits_it(*share)));
    }
    if (best.bound() == Bound::launch && found_.launch && found_.launch->id.is_of_cpu()) {
      said.push_back(fmt::format("That is one launch on {}. A kernel on fewer can start sooner.",
                                 counted(found_.launch->workers, "worker")));
    }
    return said;
  }

  [[nodiscard]] views::Table table() const {
    using views::Role;
    views::Table made{{{"limit"},
                       {"time", Role::number},
                       {"ceiling", Role::number},
                       {"workers", Role::number},
                       {"from"}}};
    const auto add = [&](std::string name, const std::optional<Limit>& limit,
                         std::optional<Seconds> time) {
      if (!limit || !time) return;
      made.rows.push_back({std::move(name), time_text(*time),
                           limit->unit == "s" ? "" : rate_text(*limit),
                           std::to_string(limit->workers), limit->id.text()});
    };
    add("memory", found_.memory, found_.roofline.memory);
    if (usual_ && usual_->memory != found_.roofline.memory)
      add(gathers_ ? "small" : "ordinary", found_.usual, usual_->memory);
    add("compute", found_.compute, found_.roofline.compute);
    add("launch", found_.launch, found_.roofline.launch);
    return made;
  }

  [[nodiscard]] views::KernelOnRoofline picture(const Lookup& lookup) const {
    views::KernelOnRoofline made{
        .machine = lookup.device().name,
        .created_at = timestamp_now(),
        .sentences = sentences(),
        .table = table(),
        .slopes = {{fmt::format("{} at {}", query_.access, format_size(found_.working_set)),
                    found_.memory.value}},
        .traffic = found_.traffic,
        .flops = query_.flops,
        .least_time = found_.roofline.least_time(),
        .measured_time = query_.seconds};
    if (found_.usual && found_.usual->value < found_.memory.value)
      made.slopes.push_back({"with " + usual_name(), found_.usual->value});
    if (found_.compute)
      made.peak = {fmt::format("{} peak", name_of(query_.precision)), found_.compute->value};
    for (const int level : {3, 2, 1}) {
      const auto cached =
          lookup.calibration().find(probes::curve_id(query_.access, fmt::format("l{}", level)));
      if (cached != lookup.calibration().end())
        made.slopes.push_back({fmt::format("from L{}", level), cached->second.fastest.value});
    }
    return made;
  }

 private:
  static std::string time_text(Seconds time) { return format_rate(time.count(), "s"); }
  [[nodiscard]] std::string rate_text(const Limit& limit) const {
    if (gathers_ && limit.unit == "B/s")
      return format_rate(limit.value / gathered_bytes, "access/s");
    return format_rate(limit.value, limit.unit);
  }
  [[nodiscard]] std::string usual_name() const {
    return gathers_ ? "small pages" : "ordinary stores";
  }
  [[nodiscard]] double gain() const {
    return usual_.value_or(found_.roofline).least_time() / found_.roofline.least_time() - 1;
  }
  [[nodiscard]] std::optional<double> share_of(const Roofline& roofline) const {
    return query_.seconds ? std::optional(roofline.least_time() / *query_.seconds) : std::nullopt;
  }

  [[nodiscard]] std::string what_limits_it(double share) const {
    // A bound is itself a measurement, and a real kernel has edges and overheads.
    constexpr double beaten = 1.1;
    constexpr double near = 0.7;
    if (share > beaten) {
      return "No kernel can do that, so it does less than was counted, or more of its data is "
             "cached: check --bytes, --working-set and --flops.";
    }
    const std::string_view bound = name_of(found_.roofline.bound());
    if (share >= near) return fmt::format("It is limited by {}.", bound);
    if (usual_ && share_of(*usual_) >= near) {
      return fmt::format("It is limited by memory, and would gain from {}.",
                         gathers_ ? "huge pages" : "non-temporal stores");
    }
    return fmt::format(
        "The nearest limit is {}, but something else holds it back, such as too few "
        "threads, scalar code or more traffic than was counted.",
        bound);
  }

  const Query& query_;
  const Ceiling& found_;
  bool gathers_ = query_.access == "random";
  std::optional<Roofline> usual_ = found_.usual_roofline();
};

}  // namespace

ExitCode ceiling_command(const Settings& settings) {
  const Query& query = settings.query;
  if (query.access == "sum" || query.access == "compute") {
    throw UsageError("{} has no curve; use --access read, and --flops for its arithmetic",
                     query.access);
  }
  pick_name(query.access, ceiling_accesses(), "access");
  if (!query.bytes)
    throw UsageError("ceiling needs the size of the kernel's arrays, as in --bytes 24MiB");
  for (const auto& [format, file] : settings.outputs) {
    if (format == nullptr ? lower_case(file.extension().string()) != ".html"
                          : format->name != "html")
      throw UsageError("--output must be an .html file; --json prints the figures");
    formats::require_replaceable(file, {});
  }
  const Lookup lookup(settings);
  const Ceiling found = find_ceiling(lookup, query, *query.bytes);
  const Explanation explanation(query, found);
  for (const auto& [format, file] : settings.outputs)
    write_atomically(file, views::kernel_html(explanation.picture(lookup)));
  const views::Style style = output_style();
  std::string text;
  for (const std::string& sentence : explanation.sentences()) {
    const std::string lines = views::paragraph("", sentence);
    text += text.empty() ? style.paint(views::Ink::bold, lines) : lines;
  }
  print(settings.json ? dump_json(explanation.json())
                      : text + "\n" + views::render_table(explanation.table(), style));
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
