#include "lib/analysis/fleet/hosts.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/files.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::fleet {
namespace {

constexpr std::size_t longest_host = 253;

[[noreturn]] void refuse_host(std::string_view word) {
  throw UsageError("{:?} is not a host name, or a range such as node[01-16]", word.substr(0, 60));
}

void require_room(std::uint64_t hosts) {
  if (hosts > most_hosts) throw UsageError("it has more than the limit of {} hosts", most_hosts);
}

// Expands ranges: "08-10,12" gives 08, 09, 10 and 12.
std::vector<std::string> numbers_in(std::string_view ranges, std::string_view word) {
  std::vector<std::string> numbers;
  for (const std::string& range : split(ranges, ',')) {
    const std::vector<std::string> ends = split(range, '-');
    const auto first = to_number(ends.front());
    const auto last = to_number(ends.back());
    if (!first || !last || ends.size() > 2 || *last < *first || ends.front().size() > 20) {
      refuse_host(word);
    }
    for (std::uint64_t step = 0; step <= *last - *first; ++step) {
      numbers.push_back(fmt::format("{:0{}}", *first + step, ends.front().size()));
      require_room(numbers.size());
    }
  }
  return numbers;
}

std::vector<std::string> expanded(std::string_view word) {
  std::vector<std::string> hosts{""};
  for (std::string_view rest = word; !rest.empty();) {
    const bool range = rest.starts_with('[');
    const std::size_t end = rest.find(range ? ']' : '[');
    if (range && end == std::string_view::npos) refuse_host(word);
    const std::vector<std::string> parts = range ? numbers_in(rest.substr(1, end - 1), word)
                                                 : std::vector{std::string(rest.substr(0, end))};
    require_room(hosts.size() * parts.size());
    if (hosts.front().size() + parts.front().size() > longest_host) refuse_host(word);
    std::vector<std::string> longer;
    for (const std::string& host : hosts) {
      for (const std::string& part : parts) longer.push_back(host + part);
    }
    hosts = std::move(longer);
    rest.remove_prefix(range ? end + 1 : parts.front().size());
  }
  if (!std::ranges::all_of(hosts, is_plain_host)) refuse_host(word);
  return hosts;
}

// Splits a line at blanks and commas, except inside brackets.
std::vector<std::string> host_words(std::string_view line) {
  std::vector<std::string> words{""};
  bool inside = false;
  for (const char c : line) {
    inside = c == '[' || (inside && c != ']');
    if (!inside && (c == ',' || c == ' ' || c == '\t')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  if (words.empty() || words.front() == "NODELIST" || words.front() == "HOSTNAMES") return {};
  // After a host come its count of slots in LSF's files, and options such as "port=22" in MPI's.
  const auto is_about_a_host = [](const std::string& word) {
    return to_number(word) || word.find('=') != std::string::npos;
  };
  words.erase(std::remove_if(words.begin() + 1, words.end(), is_about_a_host), words.end());
  const bool is_address = std::ranges::count(words.front(), '.') == 3;
  if (!is_address && words.front().find_first_not_of("0123456789.") == std::string::npos)
    refuse_host(words.front());
  // MPI host files have "user@host" and "host:slots".
  for (std::string& word : words) {
    if (const std::size_t at = word.find('@'); at + 1 < word.size()) word.erase(0, at + 1);
    const std::size_t colon = word.rfind(':');
    if (colon != std::string::npos && colon > 0 && to_number(word.substr(colon + 1)))
      word.resize(colon);
  }
  return words;
}

// Returns nothing for an IP address, or for a name with no domain.
std::optional<std::string> without_domain(const std::string& name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos || to_number(name.substr(name.rfind('.') + 1))) return std::nullopt;
  return name.substr(0, dot);
}

// What the hosts of one series have in common: "gpu-r2n17.example.org" gives "gpu-r#n#".
std::string pattern_of(const std::string& host) {
  const std::string name = lower_case(host);
  std::string pattern = without_domain(name).value_or(name);
  std::ranges::replace_if(pattern, [](unsigned char c) { return std::isdigit(c) != 0; }, '#');
  const auto both_digits = [](char one, char next) { return one == '#' && next == '#'; };
  pattern.erase(std::ranges::unique(pattern, both_digits).begin(), pattern.end());
  return pattern;
}

struct HostLine {
  std::size_t number = 0;
  std::vector<std::string> words;
};

bool is_numbered(const HostLine& line) {
  return line.words.front().find_first_of("0123456789") != std::string::npos;
}

// The single names of a line that may be a table's row, or its heading or total.
std::vector<std::string> doubtful_names(const HostLine& line, bool is_first,
                                        bool most_are_numbered) {
  const std::string& first = line.words.front();
  std::vector<std::string> names = line.words;
  std::erase_if(names, [](const std::string& word) { return !is_plain_host(word); });
  const std::string pattern = pattern_of(is_plain_host(first) ? first : expanded(first).front());
  const bool may_be_a_word =
      most_are_numbered && !is_numbered(line) && (is_first || first != lower_case(first));
  const auto is_unlike_first = [&](const std::string& name) { return pattern_of(name) != pattern; };
  return may_be_a_word || std::ranges::any_of(names, is_unlike_first) ? names
                                                                      : std::vector<std::string>{};
}

}  // namespace

bool is_plain_host(std::string_view name) {
  return !name.empty() && name.size() <= longest_host && name[0] != '-' && name[0] != '.' &&
         std::ranges::all_of(name, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
         });
}

HostList parse_hosts(std::string_view text) {
  HostList list;
  std::vector<HostLine> lines;
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    try {
      std::vector<std::string> words = host_words(line.substr(0, line.find('#')));
      for (const std::string& word : words) {
        std::ranges::move(expanded(word), std::back_inserter(list.names));
        require_room(list.names.size());
      }
      if (!words.empty()) lines.push_back({number, std::move(words)});
    } catch (const UsageError& error) {
      throw UsageError("line {}: {}", number, error.what());
    }
  }
  const bool most_are_numbered = 2 * std::ranges::count_if(lines, is_numbered) >= std::ssize(lines);
  for (const HostLine& line : lines) {
    for (const std::string& name : doubtful_names(line, &line == lines.data(), most_are_numbered)) {
      list.doubts.try_emplace(
          name, fmt::format("line {}: {:?} has no report, and may be a heading or another column; "
                            "list only hosts, one on each line, and start with a numbered one",
                            line.number, name));
    }
  }
  return list;
}

HostList load_hosts(const std::filesystem::path& file) {
  const std::string text = read_file(file, 8 * mib);
  const std::string lead = printable(file.string()) + ": ";
  try {
    if (text.find('\0') != std::string::npos) throw UsageError("it is not text in UTF-8");
    HostList list = parse_hosts(text);
    if (list.names.empty()) throw UsageError("it names no host");
    for (auto& [name, message] : list.doubts) message.insert(0, lead);
    return list;
  } catch (const UsageError& error) {
    throw UsageError("{}{}", lead, error.what());
  }
}

void HostIndex::add(const std::string& host) {
  const std::string name = lower_case(host);
  const auto stem = without_domain(name);
  if (names_.insert(name).second && stem) ++stems_[*stem];
  patterns_.insert(pattern_of(name));
}

std::string HostIndex::key_of(const std::string& host) const {
  const std::string name = lower_case(host);
  const auto stem = without_domain(name);
  return stem && stems_.contains(*stem) && stems_.at(*stem) == 1 ? *stem : name;
}

bool HostIndex::has_exactly(const std::string& host) const {
  return names_.contains(lower_case(host));
}

bool HostIndex::has_one_like(const std::string& host) const {
  return patterns_.contains(pattern_of(host));
}

bool HostIndex::is_ambiguous(const std::string& host) const {
  const auto stem = without_domain(lower_case(host));
  return stem && stems_.contains(*stem) && stems_.at(*stem) > 1;
}

std::vector<std::pair<std::string, Silence>> absent_hosts(const HostList& list,
                                                          const HostIndex& heard) {
  HostIndex listed;
  for (const std::string& name : list.names) listed.add(name);
  std::vector<std::pair<std::string, Silence>> absent;
  std::set<std::string> seen;
  for (const std::string& name : list.names) {
    if (heard.has_exactly(name) || !seen.insert(listed.key_of(name)).second) continue;
    if (!heard.has(name)) {
      const bool doubtful = list.doubts.contains(name) && !heard.has_one_like(name);
      absent.emplace_back(name, doubtful ? Silence::doubtful_name : Silence::certain);
    } else if (listed.is_ambiguous(name)) {
      absent.emplace_back(name, Silence::shared_name);
    }
  }
  return absent;
}

bool HostIndex::has(const std::string& host) const {
  const std::string name = lower_case(host);
  const auto stem = without_domain(name);
  return names_.contains(name) || (stem ? names_.contains(*stem) : stems_.contains(name));
}

}  // namespace cubeprobe::fleet
