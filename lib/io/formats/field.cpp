#include "lib/io/formats/field.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"

namespace cubeprobe::formats {
namespace {

const Json& missing_value() {
  static const Json missing;
  return missing;
}

}  // namespace

JsonField::JsonField() : json_(&missing_value()) {}

JsonField JsonField::operator[](std::string_view key) const {
  if (given() && !json_->is_object()) reject("an object");
  const auto member = json_->find(key);
  std::string path;
  path.reserve(path_.size() + 1 + key.size());
  path.append(path_).append(path_.empty() ? "" : ".").append(key);
  return JsonField(member == json_->end() ? missing_value() : *member, std::move(path));
}

std::vector<JsonField> JsonField::items() const {
  return given() ? required_items() : std::vector<JsonField>{};
}

std::vector<JsonField> JsonField::required_items() const {
  if (!json_->is_array()) reject("a list");
  if (json_->size() > largest_list_number) {
    throw UsageError("{} has more than the limit of {} items", path_, largest_list_number);
  }
  std::vector<JsonField> found;
  for (const Json& item : *json_)
    found.emplace_back(item, fmt::format("{}[{}]", path_, found.size()));
  return found;
}

std::string JsonField::text() const {
  if (!json_->is_string()) reject("a string");
  return json_->get<std::string>();
}

std::map<std::string, std::string> JsonField::texts_by_key() const {
  if (given() && !json_->is_object()) reject("an object");
  std::map<std::string, std::string> found;
  for (const auto& member : json_->items()) found[member.key()] = (*this)[member.key()].text();
  return found;
}

std::string JsonField::timestamp() const {
  const std::string written = text();
  try {
    return format_timestamp(parse_timestamp(written));
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", path_, error.what());
  }
}

bool JsonField::flag() const {
  if (!json_->is_boolean()) reject("true or false");
  return json_->get<bool>();
}

double JsonField::number() const {
  if (!json_->is_number()) reject("a number");
  return json_->get<double>();
}

double JsonField::positive() const {
  const double value = number();
  if (value < 1e-30 || value > 1e30) reject("a number from 1e-30 to 1e30");
  return value;
}

std::uint64_t JsonField::count() const {
  const double value = number();
  if (value < 0 || value > 0x1p63 || value != std::floor(value)) reject("a whole number");
  return json_->get<std::uint64_t>();
}

unsigned JsonField::id() const {
  if (count() > largest_list_number) reject(fmt::format("at most {}", largest_list_number));
  return static_cast<unsigned>(count());
}

std::size_t JsonField::index_in(std::span<const std::string_view> names) const {
  const auto name = std::ranges::find(names, text());
  if (name == names.end()) reject(fmt::format("one of {}", joined(names)));
  return static_cast<std::size_t>(name - names.begin());
}

void JsonField::reject(std::string_view expected) const {
  if (!given()) throw UsageError("{} is missing or null, and must be {}", path_, expected);
  throw UsageError("{} must be {}, not {:.60}", path_, expected,
                   json_->dump(-1, ' ', /*ensure_ascii=*/true));
}

}  // namespace cubeprobe::formats
