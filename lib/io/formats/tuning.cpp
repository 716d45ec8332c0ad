#include "lib/io/formats/tuning.hpp"

#include "lib/base/command_line.hpp"
#include "lib/io/formats/archive.hpp"

namespace cubeprobe::formats {
namespace {

void tried_fields(const Archive& json, TriedSetting& tried) {
  json.derived("threads", tried.advice.workers);
  json.derived("cpus", tried.advice.cpus);
  json.derived("plain", tried.advice.plain);
  json.derived("layout", tried.advice.plain ? CpuLayout::any : tried.setting.layout,
               OneOf{cpu_layout_names});
  json.derived("interleave", tried.advice.interleave);
  json.derived("huge_pages", tried.advice.huge_pages);
  json.derived("value", tried.value);
  json.derived("runs", tried.runs);
  json.nullable("failure", tried.failure);
}

}  // namespace

Json tuning_to_json(const Tuning& tuning, std::span<const std::string> prefix) {
  return written(tuning, [&](const Archive& json, Tuning& copy) {
    json.derived("name", copy.name);
    json.derived("outcome", copy.outcome, OneOf{Tuning::outcome_names});
    json.derived("best", copy.best, tried_fields);
    json.derived("gain", copy.gain);
    json.only_if(copy.outcome == Tuning::Outcome::gain)
        .derived("interval", std::vector{copy.least_gain, copy.most_gain});
    json.derived("prefix", joined_command(prefix));
    json.derived("unit", copy.unit);
    json.derived("reference", copy.reference, tried_fields);
    json.derived("pairs", copy.pairs);
    json.derived("runs", copy.runs);
    json.derived("seconds", copy.time);
    json.derived("tried", copy.tried, tried_fields);
  });
}

}  // namespace cubeprobe::formats
