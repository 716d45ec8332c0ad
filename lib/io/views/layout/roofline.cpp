#include "lib/io/views/layout/roofline.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

constexpr const char* roofline_sentence =
    "A kernel can't run faster than its memory level or its arithmetic peak allows.";

struct Roof {
  std::string name;
  double rate = 0;
};

// A device's roofs in this unit, slowest first.
std::vector<Roof> roofs_of(const Report& report, const std::string& device, std::string_view unit) {
  std::vector<Roof> roofs;
  for (const Result& result : report.results) {
    if (result.figures() != nullptr && !result.description.roof.empty() && result.unit == unit &&
        result.id.device == device)
      roofs.push_back({result.description.roof, result.figures()->value()});
  }
  std::ranges::sort(roofs, {}, &Roof::rate);
  return roofs;
}

// A slope ends where it meets the highest peak, and a peak starts at the steepest slope.
Chart roofline_chart(std::span<const Roof> slopes, std::span<const Roof> peaks,
                     std::optional<double> intensity = {}) {
  const double peak = std::ranges::max(peaks, {}, &Roof::rate).rate;
  const auto [slowest, fastest] = std::ranges::minmax(slopes, {}, &Roof::rate);
  Range across{peak / fastest.rate / 4, peak / slowest.rate * 2};
  if (intensity)
    across = {std::min(across.low, *intensity / 2), std::max(across.high, *intensity * 2)};
  const double left = std::pow(10, std::floor(std::log10(across.low)));
  const double right = std::pow(10, std::ceil(std::log10(across.high)));
  Chart chart{
      .title = "Roofline",
      .x = {intensity ? "FLOP per byte" : "FLOP per byte read", "", Spacing::decades, across},
      .y = {"rate", "FLOP/s", Spacing::decades},
      .note = fmt::format("{}-bound below {:.2g} FLOP/B", slowest.name, peak / slowest.rate),
      .sentence = roofline_sentence};
  for (const auto& [name, rate] : slopes) {
    const std::string tip =
        fmt::format("{}: {}, up to {:.3g} FLOP/B", name, format_rate(rate, "B/s"), peak / rate);
    chart.curves.push_back(
        {name,
         {{.x = left, .y = rate * left, .tip = tip}, {.x = peak / rate, .y = peak, .tip = tip}},
         Stroke::line});
  }
  for (const auto& [name, rate] : peaks) {
    const std::string tip = fmt::format("{}: {}", name, format_rate(rate, "FLOP/s"));
    chart.curves.push_back(
        {name,
         {{.x = rate / fastest.rate, .y = rate, .tip = tip}, {.x = right, .y = rate, .tip = tip}},
         rate == peak ? Stroke::line : Stroke::dashes});
  }
  return chart;
}

// With no arithmetic there is no intensity, and each roof is a level.
Chart level_roofs_chart(std::span<const Roof> slopes) {
  Chart chart{"Bandwidth roofs",
              {"With --flops, this axis is the kernel's FLOP per byte", "", Spacing::none},
              {"rate", "B/s", Spacing::decades}};
  chart.sentence = roofline_sentence;
  for (const auto& [name, rate] : slopes) {
    const std::string tip = format_rate(rate, "B/s");
    chart.curves.push_back(
        {name, {{.x = 0, .y = rate, .tip = tip}, {.x = 1, .y = rate, .tip = tip}}, Stroke::line});
  }
  return chart;
}

std::string usual_name(const Ceiling& ceiling) {
  return ceiling.gathers ? "small pages" : "ordinary stores";
}

Chart kernel_chart(const Ceiling& ceiling) {
  std::vector<Roof> slopes{
      {fmt::format("{} at {}", ceiling.access, format_size(ceiling.working_set)),
       ceiling.memory.value}};
  if (ceiling.usual && ceiling.usual->value < ceiling.memory.value)
    slopes.push_back({"with " + usual_name(ceiling), ceiling.usual->value});
  for (const auto& [level, rate] : ceiling.cache_rates)
    slopes.push_back({fmt::format("from L{}", level), rate});

  Chart chart = level_roofs_chart(slopes);
  double work = ceiling.traffic;
  double x = 0.5;
  if (ceiling.flops && ceiling.compute) {
    work = *ceiling.flops;
    x = work / ceiling.traffic;
    chart = roofline_chart(
        slopes, std::array{Roof{ceiling.precision + " peak", ceiling.compute->value}}, x);
    chart.boundaries = {{fmt::format("{:.3g} FLOP/B", x), x}};
    chart.note.clear();
  }
  const Seconds least = ceiling.roofline.least_time();
  const auto mark = [&](const char* name, Seconds time) {
    const double rate = work / time.count();
    chart.curves.front().marks.push_back(
        {x, rate, fmt::format("{}: {}", name, format_rate(rate, chart.y.unit)),
         time > least ? Mark::Role::named_below : Mark::Role::named_above});
  };
  mark("the bound", least);
  if (ceiling.measured_time) mark("your kernel", *ceiling.measured_time);
  chart.wide = true;
  return chart;
}

// Leaves room for the names of the marks.
Chart with_headroom(Chart chart) {
  const Range rates = range_of(chart.curves, &Mark::y);
  chart.y.range = {rates.low / (chart.wide ? 1.5 : 1), rates.high * 1.2};
  return chart;
}

std::string time_text(Seconds time) {
  return format_rate(time.count(), "s");
}

// "2.5 ms (400 passes/s)".
std::string pass_text(Seconds time) {
  const double rate = 1 / time.count();
  return fmt::format(
      "{} ({} passes/s)", time_text(time),
      rate < 100 ? fmt::format("{:#.3g}", rate) : fmt::format("{:.0f}", round_to_digits(rate, 3)));
}

std::string rate_text(const Ceiling& ceiling, const Limit& limit) {
  if (ceiling.gathers && limit.unit == "B/s")
    return format_rate(limit.value / gathered_bytes, "access/s");
  return format_rate(limit.value, limit.unit);
}

std::string what_limits_it(const Ceiling& ceiling, double share) {
  // A bound is itself a measurement, and a real kernel has edges and overheads.
  constexpr double beaten = 1.1;
  constexpr double near = 0.7;
  if (share > beaten) {
    return fmt::format(
        "That beats the best that this machine has shown. {} less than was counted, or more of its "
        "data is cached: check --bytes, --working-set and --flops.",
        ceiling.in_guest ? "A guest's host may have given it more since the sweep; sweeping again "
                           "raises the bound. Otherwise the kernel does"
                         : "So it does");
  }
  const std::string_view bound = name_of(ceiling.roofline.bound());
  if (share >= near) return fmt::format("It is limited by {}.", bound);
  if (const auto usual = ceiling.usual_roofline(); usual && ceiling.share_of(*usual) >= near) {
    return fmt::format("It is limited by memory, and would gain from {}.",
                       ceiling.gathers ? "huge pages" : "non-temporal stores");
  }
  if (const auto likely = ceiling.likely_time();
      ceiling.allows_for_moves && likely &&
      likely >= ceiling.measured_time.value_or(Seconds{}) * near)
    return fmt::format(
        "That is about what a plain loop gets, with the vCPUs where the sweep found them.{}",
        !ceiling.gathers && ceiling.gain() >= 0.1 ? " It would gain from non-temporal stores."
                                                  : "");
  return fmt::format(
      "The nearest limit is {}, but something else holds it back, such as too few threads, scalar "
      "code or more traffic than was counted.",
      bound);
}

// What follows the bound itself.
std::vector<std::string> ceiling_remarks(const Ceiling& ceiling) {
  const Roofline& best = ceiling.roofline;
  const Roofline usual = ceiling.usual_roofline().value_or(best);
  const bool differs = ceiling.gain() >= 0.01;
  std::vector<std::string> said;
  if (ceiling.allows_for_moves && best.bound() == Bound::memory)
    said.emplace_back("That allows for the host giving the vCPUs caches and links of their own.");
  if (const auto likely = ceiling.likely_time(); likely && ceiling.plain_loop)
    said.push_back(fmt::format("A plain loop on {} is likely to take {}.",
                               counted(ceiling.plain_loop->workers, "worker"), pass_text(*likely)));
  if (ceiling.gathers && ceiling.usual) {
    said.push_back(differs ? fmt::format("That needs huge pages, which make it {:.0f}% faster: on "
                                         "small pages it is at least {}.",
                                         ceiling.gain() * 100, time_text(usual.least_time()))
                           : "Huge pages would gain nothing.");
  } else if (differs) {
    said.push_back(fmt::format("With ordinary stores, which most programs use, it is at least {}.",
                               time_text(usual.least_time())));
  }
  if (const auto share = ceiling.share_of(best)) {
    said.push_back(fmt::format(
        "Your kernel's {} reaches {:.0f}% of the bound{}. {}",
        time_text(ceiling.measured_time.value_or(Seconds{})), *share * 100,
        differs ? fmt::format(", and {:.0f}% of the one with {}",
                              ceiling.share_of(usual).value_or(0) * 100, usual_name(ceiling))
                : "",
        what_limits_it(ceiling, *share)));
  }
  if (best.bound() == Bound::launch && ceiling.launch && ceiling.launch->id.is_of_cpu()) {
    said.push_back(fmt::format("That is one launch on {}. A kernel on fewer can start sooner.",
                               counted(ceiling.launch->workers, "worker")));
  }
  return said;
}

Table limits_table(const Ceiling& ceiling) {
  Table table{{{"limit"},
               {"time", Role::number},
               {"ceiling", Role::number},
               {"workers", Role::number},
               {"from"}}};
  const auto add = [&](const char* name, const std::optional<Limit>& limit,
                       std::optional<Seconds> time) {
    if (!limit || !time) return;
    table.rows.push_back({name, time_text(*time),
                          limit->unit == "s" ? "" : rate_text(ceiling, *limit),
                          std::to_string(limit->workers), limit->id.text()});
  };
  add("memory", ceiling.memory, ceiling.roofline.memory);
  if (const auto usual = ceiling.usual_roofline();
      usual && usual->memory != ceiling.roofline.memory)
    add(ceiling.gathers ? "small" : "ordinary", ceiling.usual, usual->memory);
  add("compute", ceiling.compute, ceiling.roofline.compute);
  add("launch", ceiling.launch, ceiling.roofline.launch);
  return table;
}

}  // namespace

std::vector<Chart> rooflines_of(const Report& report) {
  std::vector<Chart> charts;
  for (const DeviceReport& device : report.devices) {
    const std::vector<Roof> slopes = roofs_of(report, device.id, "B/s");
    const std::vector<Roof> peaks = roofs_of(report, device.id, "FLOP/s");
    if (slopes.empty() || peaks.empty()) continue;
    Chart chart = with_headroom(roofline_chart(slopes, peaks));
    if (report.devices.size() > 1) chart.title += " of " + device.id;
    charts.push_back(chart);
  }
  return charts;
}

Document ceiling_document(const Ceiling& ceiling, const std::string& machine,
                          const std::string& created_at) {
  Document document;
  document.add(Masthead{"Your kernel on " + machine, created_at});
  document.add(
      Text{fmt::format("At least {}, bound by {}. The ceiling for {} at {} is {}.",
                       pass_text(ceiling.roofline.least_time()), name_of(ceiling.roofline.bound()),
                       ceiling.access, format_size(ceiling.working_set),
                       rate_text(ceiling, ceiling.memory)),
           Tone::strong});
  for (const std::string& sentence : ceiling_remarks(ceiling)) document.add(Text{sentence});
  document.start({"What bounds it"});
  document.add(with_headroom(kernel_chart(ceiling)));
  document.start({"The limits"});
  document.add(limits_table(ceiling));
  return document;
}

}  // namespace cubeprobe::views
