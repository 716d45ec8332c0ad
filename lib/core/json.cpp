#include "lib/core/json.hpp"

#include <set>
#include <vector>

#include "lib/core/error.hpp"

namespace cubeprobe {

Json parse_json(std::string_view text) {
  constexpr int deepest = 32;
  // An object that keeps its order looks keys up one by one.
  constexpr std::size_t most_keys = 1000;
  std::vector<std::set<std::string>> open_objects;
  const auto inspect = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > deepest) throw UsageError("it is nested more than {} levels deep", deepest);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto key = parsed.get<std::string>();
      if (!open_objects.back().insert(key).second) throw UsageError("{:?} is given twice", key);
      if (open_objects.back().size() > most_keys) {
        throw UsageError("an object has more than the limit of {} keys", most_keys);
      }
    }
    return true;
  };
  try {
    return Json::parse(text, inspect, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // The message opens with the library's own code for it, in brackets.
    const std::string_view message = error.what();
    throw UsageError("not valid JSON in UTF-8: {}", message.substr(message.find("] ") + 2, 300));
  }
}

std::string dump_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cubeprobe
