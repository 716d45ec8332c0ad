#include "lib/io/formats/diff.hpp"

#include "lib/base/json.hpp"
#include "lib/io/words/changes.hpp"

namespace cubeprobe::formats {

std::string diff_json(const SideBySide& compared) {
  const auto numbers = [](std::span<const std::optional<double>> values) {
    Json list = Json::array();
    for (const std::optional<double>& value : values) list.push_back(or_null(value));
    return list;
  };
  Json json{{"files", Json::array()},
            {"results", Json::array()},
            {"settings", Json::array()},
            {"notes", words::notes_on(compared)}};
  for (const Side& side : compared.sides) json["files"].push_back(side.name);
  for (const SharedResult& result : compared.results) {
    json["results"].push_back({{"id", result.id.text()},
                               {"unit", result.unit},
                               {"higher_is_better", result.higher_is_better},
                               {"values", numbers(result.values)},
                               {"ratios", numbers(result.ratios)}});
  }
  for (const DifferingSetting& setting : compared.settings)
    json["settings"].push_back({{"name", setting.name}, {"values", words::values_of(setting)}});
  return dump_json(json);
}

}  // namespace cubeprobe::formats
