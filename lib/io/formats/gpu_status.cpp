#include "lib/io/formats/gpu_status.hpp"

namespace cubeprobe::formats {

GpuStatus read_gpu_status(const JsonField& saved) {
  const auto link = [](const JsonField& field) {
    return field.given() ? std::optional(GpuLink{field["generation"].id(), field["lanes"].id()})
                         : std::nullopt;
  };
  const auto errors = [](const JsonField& field) {
    return field.given()
               ? std::optional(GpuErrorCount{field["total"].count(), field["during"].count()})
               : std::nullopt;
  };
  const std::vector<std::string> reasons = saved["throttle_reasons"].texts();
  return {link(saved["link"]),
          link(saved["possible_link"]),
          saved["clock_hz"].maybe(&JsonField::number),
          saved["most_clock_hz"].maybe(&JsonField::number),
          saved["celsius"].maybe(&JsonField::number),
          {reasons.begin(), reasons.end()},
          errors(saved["corrected_errors"]),
          errors(saved["uncorrected_errors"]),
          saved["other_processes"].maybe(&JsonField::id)};
}

Json gpu_status_to_json(const GpuStatus& status) {
  const auto link = [](const std::optional<GpuLink>& mode) {
    return mode ? Json{{"generation", mode->generation}, {"lanes", mode->lanes}} : Json();
  };
  const auto errors = [](const std::optional<GpuErrorCount>& count) {
    return count ? Json{{"total", count->total}, {"during", count->during}} : Json();
  };
  return {{"link", link(status.link)},
          {"possible_link", link(status.possible_link)},
          {"clock_hz", or_null(status.clock_hz)},
          {"most_clock_hz", or_null(status.most_clock_hz)},
          {"celsius", or_null(status.celsius)},
          {"throttle_reasons", status.throttle_reasons},
          {"corrected_errors", errors(status.corrected_errors)},
          {"uncorrected_errors", errors(status.uncorrected_errors)},
          {"other_processes", or_null(status.other_processes)}};
}

}  // namespace cubeprobe::formats
