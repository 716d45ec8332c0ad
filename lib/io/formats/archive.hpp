// Lets one function list a type's stored fields, for both reading and writing:
//
//   void slot_fields(const Archive& json, MemorySlot& slot) {
//     json.required("bytes", slot.bytes);
//     json.nullable("type", slot.type);
//   }
//
// Keys are written in the order of the calls, and "pool.pinned" is a member of the object "pool".
// A reader ignores the keys that no call names.
//
// A field's third argument is its format: `positive`, `OneOf{names}`, or a function like the one
// above. Flags, numbers and text need none. A list or an optional takes the format of its items.
#pragma once

#include <concepts>
#include <optional>
#include <set>

#include "lib/io/formats/field.hpp"

namespace cubeprobe::formats {

class Archive;

// The format of a field that names none.
struct Plain {
  void operator()(const Archive& json, bool& value) const;
  void operator()(const Archive& json, double& value) const;
  void operator()(const Archive& json, Seconds& value) const;
  void operator()(const Archive& json, unsigned& value) const;  // As JsonField::id.
  void operator()(const Archive& json, std::uint64_t& value) const;
  void operator()(const Archive& json, std::string& value) const;
  void operator()(const Archive& json, std::map<std::string, std::string>& value) const;
};

// One value of a JSON document that is being read, or of one that is being written.
class Archive {
 public:
  explicit Archive(JsonField source) : source_(std::move(source)) {}
  explicit Archive(Json* target) : target_(target) {}

  // Each of these returns the field, for `expect`.

  // A file that lacks the field is refused.
  template <typename T, typename Format = Plain>
  Archive required(std::string_view key, T& value, const Format& format = {}) const {
    Archive field = member(key);
    if (field.enabled_) field.transfer(value, format);
    return field;
  }
  // If a file lacks the field, or has null, `value` stays as it is.
  template <typename T, typename Format = Plain>
  Archive optional(std::string_view key, T& value, const Format& format = {}) const {
    Archive field = member(key);
    if (field.is_present(true)) field.transfer(value, format);
    return field;
  }
  // Like `optional`, but a value that is empty or 0 is unknown, and so is written as null.
  template <typename T, typename Format = Plain>
  Archive nullable(std::string_view key, T& value, const Format& format = {}) const {
    Archive field = member(key);
    if (field.is_present(!is_empty(value))) field.transfer(value, format);
    return field;
  }
  // Written for scripts, and never read, since it follows from other fields.
  template <typename T, typename Format = Plain>
  void derived(std::string_view key, T value, const Format& format = {}) const {
    if (writing()) required(key, value, format);
  }

  // Refuses a file in which this value breaks a rule: "PATH must be EXPECTED, not VALUE".
  void expect(bool holds, std::string_view expected) const;
  // Unless `condition` holds, the fields of what this returns are written as null, and not read.
  [[nodiscard]] Archive only_if(bool condition) const;
  // Whether the file that is read has the field, or else `will_have`.
  [[nodiscard]] bool has(std::string_view key, bool will_have) const;

  // For formats.
  [[nodiscard]] bool reading() const { return target_ == nullptr; }
  [[nodiscard]] bool writing() const { return target_ != nullptr; }
  [[nodiscard]] const JsonField& source() const { return source_; }
  [[nodiscard]] Json& target() const { return *target_; }

  // Reads or writes this value itself.
  template <typename T, typename Format = Plain>
  void transfer(T& value, const Format& format = {}) const {
    if constexpr (std::invocable<Format, const Archive&, T&>) {
      format(*this, value);
    } else {
      transfer_items(value, format);
    }
  }

 private:
  template <typename T, typename Format>
  void transfer_items(std::optional<T>& value, const Format& format) const {
    if (reading() && source_.given()) value = T{};
    if (value) transfer(*value, format);
  }
  template <typename T, typename Format>
  void transfer_items(std::vector<T>& values, const Format& format) const {
    const std::vector<Archive> list = items(values.size());
    if (reading()) values = std::vector<T>(list.size());
    for (std::size_t at = 0; at < list.size(); ++at) list[at].transfer(values[at], format);
  }
  template <typename T, typename Format>
  void transfer_items(std::set<T>& values, const Format& format) const {
    std::vector<T> list(values.begin(), values.end());
    transfer_items(list, format);
    values.insert(list.begin(), list.end());
  }

  template <typename T>
  static bool is_empty(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else {
      return !static_cast<bool>(value);
    }
  }

  [[nodiscard]] Archive member(std::string_view key) const;
  // Those of the list that is read, or `count` new ones to write.
  [[nodiscard]] std::vector<Archive> items(std::size_t count) const;
  [[nodiscard]] bool is_present(bool will_be) const;

  JsonField source_;
  Json* target_ = nullptr;  // Valid until its parent gets another member.
  bool enabled_ = true;
};

// Formats that check a value as JsonField's members of these names do.
void positive(const Archive& json, double& value);
void timestamp(const Archive& json, std::string& value);

// The format of an enum, which is stored as its name.
struct OneOf {
  std::span<const std::string_view> names;
  bool unknown_is_first = false;  // For a list that a later release may extend.

  void operator()(const Archive& json, std::size_t& index) const;
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void operator()(const Archive& json, Enum& value) const {
    auto index = static_cast<std::size_t>(value);
    (*this)(json, index);
    value = static_cast<Enum>(index);
  }
};

template <typename T, typename Format>
T read_as(const JsonField& saved, const Format& format) {
  T value{};
  Archive(saved).transfer(value, format);
  return value;
}

// Takes a copy, since a list of fields may assign to the value in either direction.
template <typename T, typename Format>
Json written(T value, const Format& format) {
  Json json;
  Archive(&json).transfer(value, format);
  return json;
}

}  // namespace cubeprobe::formats
