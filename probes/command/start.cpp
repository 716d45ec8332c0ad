#include "probes/command/start.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "lib/base/number_list.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/affinity.hpp"

namespace cubeprobe::probes::command {
namespace {

constexpr std::string_view threads_mark = "{threads}";

// These variables make an OpenMP runtime override the affinity mask, or use only part of it.
constexpr std::array placing_variables{
    "OMP_PLACES",   "OMP_PLACES_ALL", "OMP_PROC_BIND",     "OMP_PROC_BIND_ALL", "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY", "KMP_HW_SUBSET",  "KMP_PLACE_THREADS", "MP_BIND",           "MP_BLIST"};

// "${threads}" is a shell's variable.
std::size_t find_threads_mark(std::string_view word) {
  std::size_t at = word.find(threads_mark);
  while (at != std::string_view::npos && at > 0 && word[at - 1] == '$')
    at = word.find(threads_mark, at + 1);
  return at;
}

bool turns_binding_off(const std::string& value) {
  const std::string word = lower_case(value);
  return word == "false" || word == "disabled" || word == "none";
}

bool changes_mask(const Advice& advice) {
  return !std::ranges::is_permutation(advice.cpus, thread_affinity());
}

}  // namespace

bool takes_threads(std::span<const std::string> words) {
  return std::ranges::any_of(
      words, [](const std::string& word) { return find_threads_mark(word) != std::string::npos; });
}

std::vector<std::string> with_threads(std::span<const std::string> words, std::size_t threads) {
  std::vector<std::string> filled(words.begin(), words.end());
  for (std::string& word : filled) {
    for (auto at = find_threads_mark(word); at != std::string::npos; at = find_threads_mark(word))
      word.replace(at, threads_mark.size(), std::to_string(threads));
  }
  return filled;
}

// Binding is opt-in, because a binding runtime pins the thread that loads it to one CPU, and every
// thread and child process that this thread starts later inherits the pin.
Variables variables_for(const Advice& advice, bool bind) {
  if (advice.plain) return {};
  Variables variables{{"OMP_NUM_THREADS", std::to_string(advice.workers)}};
  if (bind && advice.bind) {
    // In the advice's order, so that a region with fewer threads is well placed too.
    variables["OMP_PLACES"] = fmt::format("{{{}}}", joined(advice.cpus, "},{"));
    variables["OMP_PROC_BIND"] = "close";
  }
  if (advice.huge_pages) {
    // From glibc 2.35, this makes malloc ask for transparent huge pages.
    const auto others = environment("GLIBC_TUNABLES");
    variables["GLIBC_TUNABLES"] = (others ? *others + ":" : "") + "glibc.malloc.hugetlb=1";
  }
  return variables;
}

Variables contrary_variables(const Advice& advice, bool bind) {
  const Variables own = variables_for(advice, bind);
  Variables contrary;
  for (const char* const name : placing_variables) {
    const auto value = environment(name);
    if (value && !advice.plain &&
        (own.contains(name) ? own.at(name) != *value : !turns_binding_off(*value)))
      contrary[name] = *value;
  }
  return contrary;
}

void apply_advice(const Advice& advice, bool bind) {
  // Setting even the same mask would keep the program from CPUs that its cpuset gains later.
  if (changes_mask(advice)) {
    if (const std::error_code error = set_thread_affinity(advice.cpus))
      throw Unavailable("can't move to CPUs {}: {}", format_number_list(advice.cpus),
                        error.message());
  }
  if (!advice.interleave.empty()) {
    if (const std::error_code error = interleave_memory(advice.interleave))
      throw Unavailable("can't interleave memory: {}", error.message());
  }
  if (advice.plain) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
  for (const char* const name : placing_variables) unsetenv(name);
  for (const auto& [name, value] : variables_for(advice, bind))
    setenv(name.c_str(), value.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

std::vector<std::string> shell_prefix(const Advice& advice) {
  std::vector<std::string> words;
  if (!advice.plain) words = {"env"};
  for (const auto& [name, value] : contrary_variables(advice))
    words.insert(words.end(), {"-u", name});
  for (const auto& [name, value] : variables_for(advice))
    words.push_back(fmt::format("{}={}", name, value));
  const std::string cpus = format_number_list(advice.cpus);
  if (!advice.interleave.empty()) {
    words.insert(words.end(), {"numactl", "--physcpubind=" + cpus,
                               "--interleave=" + format_number_list(advice.interleave)});
  } else if (!advice.plain || changes_mask(advice)) {
    words.insert(words.end(), {"taskset", "-c", cpus});
  }
  return words;
}

}  // namespace cubeprobe::probes::command
