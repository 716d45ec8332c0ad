// Rooflines: of each device in a report, from the results that name a roof, and of a user's kernel.
#include <algorithm>

#include "lib/io/views/html/kernel.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// A device's roofs in this unit, slowest first.
std::vector<Roof> roofs_of(const Report& report, const std::string& device, std::string_view unit) {
  std::vector<Roof> roofs;
  for (const Result& result : report.results) {
    if (result.figures() && !result.description.roof.empty() && result.unit == unit &&
        result.id.device == device)
      roofs.push_back({result.description.roof, result.figures()->value()});
  }
  std::ranges::sort(roofs, {}, &Roof::rate);
  return roofs;
}

// A slope ends where it meets the highest peak, and a peak starts at the steepest slope.
void add_roofs(Plot& plot, const Scale& across, std::span<const Roof> slopes,
               std::span<const Roof> peaks) {
  const double peak = std::ranges::max(peaks, {}, &Roof::rate).rate;
  const double fastest = std::ranges::max(slopes, {}, &Roof::rate).rate;
  std::size_t colour = 0;
  for (const auto& [name, rate] : slopes) {
    const std::string value =
        fmt::format("{}: {}, up to {:.3g} FLOP/B", name, format_rate(rate, "B/s"), peak / rate);
    plot.add(std::vector<Mark>{{across.low, rate * across.low, value}, {peak / rate, peak, value}},
             colour++, name, Stroke::line);
  }
  for (const auto& [name, rate] : peaks) {
    const std::string value = fmt::format("{}: {}", name, format_rate(rate, "FLOP/s"));
    plot.add(std::vector<Mark>{{rate / fastest, rate, ""}, {across.high, rate, value}}, colour++,
             name, rate == peak ? Stroke::line : Stroke::dashes);
  }
}

Markup roofline_card(const Report& report, const std::string& device) {
  const std::vector<Roof> slopes = roofs_of(report, device, "B/s");
  const std::vector<Roof> peaks = roofs_of(report, device, "FLOP/s");
  if (slopes.empty() || peaks.empty()) return {};
  const double peak = std::ranges::max(peaks, {}, &Roof::rate).rate;
  const auto [slowest, fastest] = std::ranges::minmax(slopes, {}, &Roof::rate);
  const Scale across = decade_scale(peak / fastest.rate / 4, peak / slowest.rate * 2, "");
  Plot plot(across, decade_scale(slowest.rate * across.low, peak * 1.2, "FLOP/s"),
            "FLOP per byte read");
  add_roofs(plot, across, slopes, peaks);
  return plot.card(report.devices.size() > 1 ? "Roofline of " + device : "Roofline",
                   fmt::format("{}-bound below {:.2g} FLOP/B", slowest.name, peak / slowest.rate));
}

// Marks the bound and the measured time at `x`, as rates of doing `work`.
void add_kernel(Plot& plot, const KernelOnRoofline& kernel, double x, double work,
                const std::string& unit) {
  const auto mark = [&](const char* name, Seconds time) {
    plot.landmark(x, work / time.count(),
                  fmt::format("{}: {}", name, format_rate(work / time.count(), unit)),
                  /*below=*/time > kernel.least_time);
  };
  mark("the bound", kernel.least_time);
  if (kernel.measured_time) mark("your kernel", *kernel.measured_time);
}

Markup kernel_card(const KernelOnRoofline& kernel) {
  const auto [slowest, fastest] = std::ranges::minmax(kernel.slopes, {}, &Roof::rate);
  const double longest =
      std::max(kernel.least_time, kernel.measured_time.value_or(Seconds{})).count();
  const double shortest =
      std::min(kernel.least_time, kernel.measured_time.value_or(Seconds::max())).count();
  if (!kernel.flops || !kernel.peak) {
    // With no arithmetic there is no intensity, and each roof is a level.
    const double most = std::max(fastest.rate, kernel.traffic / shortest);
    Plot plot(
        {}, decade_scale(std::min(slowest.rate, kernel.traffic / longest) / 1.5, most * 1.2, "B/s"),
        "With --flops, this axis is the kernel's FLOP per byte", Plot::full_size);
    for (std::size_t colour = 0; const auto& [name, rate] : kernel.slopes)
      plot.add(std::vector<Mark>{{0, rate}, {1, rate, format_rate(rate, "B/s")}}, colour++, name,
               Stroke::line);
    add_kernel(plot, kernel, 0.5, kernel.traffic, "B/s");
    return plot.card("Bandwidth roofs");
  }
  const double peak = kernel.peak->rate;
  const double intensity = *kernel.flops / kernel.traffic;
  const Scale across = decade_scale(std::min(peak / fastest.rate, intensity) / 2,
                                    std::max(peak / slowest.rate, intensity) * 2, "");
  Plot plot(across,
            decade_scale(std::min(slowest.rate * across.low, *kernel.flops / longest / 1.5),
                         std::max(peak, *kernel.flops / shortest) * 1.2, "FLOP/s"),
            "FLOP per byte", Plot::full_size);
  add_roofs(plot, across, kernel.slopes, {&*kernel.peak, 1});
  plot.boundary(intensity, fmt::format("{:.3g} FLOP/B", intensity));
  add_kernel(plot, kernel, intensity, *kernel.flops, "FLOP/s");
  return plot.card("Roofline");
}

}  // namespace

std::string kernel_html(const KernelOnRoofline& kernel) {
  Markup said;
  for (const std::string& sentence : kernel.sentences) said += markup("<p>{}</p>\n", sentence);
  Markup body = html_masthead("Your kernel on " + kernel.machine, kernel.created_at, said);
  body +=
      html_section("What bounds it",
                   "A kernel can't run faster than its memory level or its arithmetic peak allows.",
                   kernel_card(kernel));
  return html_page("Roofline · cubeprobe",
                   body += html_section("The limits", "", html_table(kernel.table)));
}

Markup roofline_section(const Report& report) {
  Markup cards;
  for (const DeviceReport& device : report.devices) cards += roofline_card(report, device.id);
  return html_section(
      "What bounds a program",
      "A kernel can't run faster than its memory level or its arithmetic peak allows.",
      html_cards(cards));
}

}  // namespace cubeprobe::views
