// A JSON value with its path in the document. Invalid values throw a UsageError naming that path.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "lib/base/json.hpp"

namespace cubeprobe::formats {

class JsonField {
 public:
  JsonField();  // A missing value.
  explicit JsonField(const Json& document, std::string path = "")
      : json_(&document), path_(std::move(path)) {}

  // False if the value is null or missing. Its members are then missing too, and it has no items.
  [[nodiscard]] bool given() const { return !json_->is_null(); }
  [[nodiscard]] const Json& json() const { return *json_; }
  JsonField operator[](std::string_view key) const;
  [[nodiscard]] std::vector<JsonField> items() const;
  // Like `items`, but throws if the list is missing.
  [[nodiscard]] std::vector<JsonField> required_items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_or_empty() const { return given() ? text() : ""; }
  [[nodiscard]] std::map<std::string, std::string> texts_by_key() const;
  [[nodiscard]] std::string timestamp() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  // A number above 0, far enough from a double's limits for ratios and logarithms.
  [[nodiscard]] double positive() const;
  [[nodiscard]] std::uint64_t count() const;
  // A small whole number, such as the id of a CPU, core or NUMA node.
  [[nodiscard]] unsigned id() const;

  template <typename Enum>
  [[nodiscard]] Enum one_of(std::span<const std::string_view> names) const {
    return static_cast<Enum>(index_in(names));
  }

  [[noreturn]] void reject(std::string_view expected) const;

 private:
  [[nodiscard]] std::size_t index_in(std::span<const std::string_view> names) const;

  const Json* json_;
  std::string path_;
};

}  // namespace cubeprobe::formats
