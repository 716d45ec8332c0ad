#include "lib/base/timestamp.hpp"

#include <cstring>

#include <fmt/chrono.h>

#include "lib/base/error.hpp"

namespace cubeprobe {

std::string format_timestamp(std::time_t time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time));
}

std::time_t parse_timestamp(const std::string& text) {
  std::tm fields{};
  const char* rest =
      strptime(text.c_str(), text.find('T') == std::string::npos ? "%F %T" : "%FT%T", &fields);
  if (rest != nullptr) rest = strptime(rest + std::strspn(rest, ".0123456789"), "%z", &fields);
  if (rest == nullptr || *rest != '\0') {
    throw UsageError("{:?} is not a time such as 2026-12-25T16:00:00Z", text);
  }
  const std::time_t offset = fields.tm_gmtoff;
  const std::time_t moment = timegm(&fields) - offset;
  // Outside these years, timestamps would no longer sort as text.
  constexpr std::time_t year_10000 = 253'402'300'800;
  if (moment < 0 || moment >= year_10000) throw UsageError("{:?} is not from 1970 to 9999", text);
  return moment;
}

}  // namespace cubeprobe
