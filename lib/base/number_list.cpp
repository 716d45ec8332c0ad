#include "lib/base/number_list.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {

std::vector<unsigned> parse_number_list(std::string_view text) {
  std::vector<unsigned> numbers;
  std::vector<bool> seen(largest_list_number + 1);
  const std::vector<std::string> items = split(text, ',');
  if (items.size() > most_cpus)
    throw UsageError("the list has more than the limit of {} items", most_cpus);
  for (const std::string& item : items) {
    const std::vector<std::string> ends = split(item, '-');
    const auto first = to_number(ends.front());
    const auto last = to_number(ends.back());
    if (ends.size() > 2 || !first || !last) {
      throw UsageError("{:?} is not a list of numbers and ranges; write it like 0-3,8", text);
    }
    if (*first > *last) throw UsageError("the range {:?} runs backwards", item);
    if (*last > largest_list_number) {
      throw UsageError("{} is more than the limit of {}", *last, largest_list_number);
    }
    for (auto number = static_cast<unsigned>(*first); number <= *last; ++number) {
      if (!seen[number]) numbers.push_back(number);
      seen[number] = true;
    }
  }
  return numbers;
}

std::vector<unsigned> numbers_in_system_list(std::string_view text) {
  try {
    return parse_number_list(text);
  } catch (const UsageError&) {
    return {};
  }
}

std::string format_number_list(std::span<const unsigned> numbers) {
  std::vector<unsigned> sorted(numbers.begin(), numbers.end());
  std::ranges::sort(sorted);
  std::string text;
  for (std::size_t first = 0; first < sorted.size();) {
    std::size_t last = first;
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", sorted[first]);
    if (last > first) text += fmt::format("-{}", sorted[last]);
    first = last + 1;
  }
  return text;
}

}  // namespace cubeprobe
