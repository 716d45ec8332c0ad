#include "lib/io/formats/archive.hpp"

#include <algorithm>

namespace cubeprobe::formats {
namespace {

template <typename T>
void read_or_write(const Archive& json, T& value, T (JsonField::*read)() const) {
  if (json.reading()) {
    value = (json.source().*read)();
  } else {
    json.target() = value;
  }
}

}  // namespace

void Archive::expect(bool holds, std::string_view expected) const {
  if (reading() && enabled_ && !holds) source_.reject(expected);
}

Archive Archive::only_if(bool condition) const {
  Archive same = *this;
  same.enabled_ = enabled_ && condition;
  return same;
}

bool Archive::has(std::string_view key, bool will_have) const {
  return reading() ? member(key).is_present(false) : will_have;
}

bool Archive::is_present(bool will_be) const {
  return enabled_ && (reading() ? source_.given() : will_be);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each dot in a key.
Archive Archive::member(std::string_view key) const {
  const std::size_t dot = key.find('.');
  const std::string_view first = key.substr(0, dot);
  Archive field = reading() ? Archive(source_[first]) : Archive(&(*target_)[std::string(first)]);
  field.enabled_ = enabled_;
  if (dot == std::string_view::npos || !enabled_) return field;
  return field.member(key.substr(dot + 1));
}

std::vector<Archive> Archive::items(std::size_t count) const {
  std::vector<Archive> list;
  if (reading()) {
    for (JsonField& item : source_.required_items()) list.emplace_back(std::move(item));
  } else {
    *target_ = Json(count, Json());
    for (Json& item : *target_) list.emplace_back(&item);
  }
  return list;
}

void Plain::operator()(const Archive& json, bool& value) const {
  read_or_write(json, value, &JsonField::flag);
}

void Plain::operator()(const Archive& json, double& value) const {
  read_or_write(json, value, &JsonField::number);
}

void Plain::operator()(const Archive& json, Seconds& value) const {
  double seconds = value.count();
  json.transfer(seconds);
  value = Seconds(seconds);
}

void Plain::operator()(const Archive& json, unsigned& value) const {
  read_or_write(json, value, &JsonField::id);
}

void Plain::operator()(const Archive& json, std::uint64_t& value) const {
  read_or_write(json, value, &JsonField::count);
}

void Plain::operator()(const Archive& json, std::string& value) const {
  read_or_write(json, value, &JsonField::text);
}

void Plain::operator()(const Archive& json, std::map<std::string, std::string>& value) const {
  read_or_write(json, value, &JsonField::texts_by_key);
}

void positive(const Archive& json, double& value) {
  read_or_write(json, value, &JsonField::positive);
}

void timestamp(const Archive& json, std::string& value) {
  read_or_write(json, value, &JsonField::timestamp);
}

void OneOf::operator()(const Archive& json, std::size_t& index) const {
  if (json.writing()) {
    json.target() = std::string(names[index]);
  } else if (unknown_is_first && std::ranges::count(names, json.source().text()) == 0) {
    index = 0;
  } else {
    index = json.source().one_of<std::size_t>(names);
  }
}

}  // namespace cubeprobe::formats
