#include "app/fleet_job.hpp"

#include <charconv>

#include "app/config/config_file.hpp"
#include "lib/io/formats/report.hpp"

namespace cubeprobe::app {

std::string encode_job(const Settings& settings) {
  Json config = formats::config_to_json(effective_config(settings));
  config["label"] = settings.labels;
  config["timeout"] = fmt::format("{}s", settings.fleet.timeout.count());
  config["allow-partial"] = settings.fleet.allow_partial;
  config["no-cache"] = true;
  std::string job;
  for (const char c : config.dump()) job += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return job;
}

Settings decode_job(std::string_view job) {
  std::string text;
  for (; !job.empty(); job.remove_prefix(2)) {
    const char* const pair = std::to_address(job.begin());
    unsigned char byte = 0;
    if (job.size() < 2 || std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) {
      throw UsageError("this is not a job that `cubeprobe fleet run` made");
    }
    text += static_cast<char>(byte);
  }
  return resolve_settings(parse_config(text, "the job"), std::nullopt);
}

}  // namespace cubeprobe::app
