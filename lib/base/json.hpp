// The JSON type of reports, caches and configs, with limits on what is read.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "lib/base/units.hpp"

namespace cubeprobe {

using Json = nlohmann::ordered_json;

// Comments and a byte-order mark are allowed. Throws UsageError for bad syntax, for a key given
// twice in an object, and past these limits: 32 levels of nesting, 1000 keys in an object, 4
// million values.
Json parse_json(std::string_view text);

// Gets each object of a list near the top of a document as soon as it is complete, with its path,
// such as "[]" or ".reports[]". If it returns true, the object is left out of the document.
using ItemTaker = std::function<bool(std::string_view path, Json& object)>;
// Like parse_json, for the next of the values in a stream. Calls `on_token` after each key, value
// and bracket.
Json parse_next_json(std::istream& stream, const ItemTaker& take,
                     const std::function<void()>& on_token);

// Indented, with a final newline.
std::string dump_json(const Json& json);
// On one line, with no newline.
std::string json_line(const Json& json);

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
inline Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace cubeprobe
