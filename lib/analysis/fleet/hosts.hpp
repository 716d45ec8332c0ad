// Lists of host names, as operators keep them and as Slurm prints them. A name that is in a list
// and has no report may be drained, so a word counts as a host only if it surely is one.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cubeprobe::fleet {

inline constexpr std::size_t most_hosts = 100'000;

// Whether a name has only letters, digits, dots, dashes and underscores, and so is safe in a shell.
bool is_plain_host(std::string_view name);

struct HostList {
  std::vector<std::string> names;
  // The names that may be a heading or another column, each with a message that gives its line.
  std::map<std::string, std::string> doubts;
};

// Names and ranges such as "node[01-16,20]", between blanks, commas or line ends. Comments after #
// are left out, and so are the counts and options of MPI's and LSF's files. Throws UsageError.
HostList parse_hosts(std::string_view text);
// Applies `parse_hosts` to a file, which must name at least one host.
HostList load_hosts(const std::filesystem::path& file);

// Finds a host in any letter case, and with or without its domain.
class HostIndex {
 public:
  void add(const std::string& host);
  [[nodiscard]] bool has(const std::string& host) const;
  [[nodiscard]] bool has_exactly(const std::string& host) const;
  // Whether it has a name that differs from `host` only in its digits and domain.
  [[nodiscard]] bool has_one_like(const std::string& host) const;
  // Whether it has the first part of `host` under several domains.
  [[nodiscard]] bool is_ambiguous(const std::string& host) const;
  // A key that is equal for all the added names of one host, such as "a" and "a.example.org".
  [[nodiscard]] std::string key_of(const std::string& host) const;

 private:
  std::set<std::string> names_;
  std::map<std::string, std::size_t> stems_;  // How many qualified names share each short name.
  std::set<std::string> patterns_;
};

enum class Silence {
  certain,
  shared_name,    // A host with no domain was heard from, and the list has it under several.
  doubtful_name,  // The word may not be a host, and none like it was heard from.
};

// The names of the list that are not surely among the hosts that were `heard` from, each once.
std::vector<std::pair<std::string, Silence>> absent_hosts(const HostList& list,
                                                          const HostIndex& heard);

}  // namespace cubeprobe::fleet
