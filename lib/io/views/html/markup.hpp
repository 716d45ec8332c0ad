// XML or HTML source, built so that any text in it is escaped.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace cubeprobe::views {

struct Markup {
  std::string source;

  Markup& operator+=(const Markup& more) {
    source += more.source;
    return *this;
  }
  [[nodiscard]] bool empty() const { return source.empty(); }
};

// Escapes text for an element or a quoted attribute. Control characters become U+FFFD.
std::string xml_escaped(std::string_view text);

// As fmt::format, but strings are escaped, and Markup is not.
template <typename... Args>
Markup markup(const char* pattern, const Args&... args) {
  [[maybe_unused]] const auto embedded = []<typename T>(const T& value) {
    if constexpr (std::same_as<T, Markup>) {
      return std::string_view(value.source);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      return xml_escaped(value);
    } else {
      return value;
    }
  };
  return {fmt::format(fmt::runtime(pattern), embedded(args)...)};
}

}  // namespace cubeprobe::views
