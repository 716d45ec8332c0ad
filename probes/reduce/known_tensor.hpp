// A row-major tensor whose reduction is known in advance, and its outputs.
//
// Its elements repeat a short run of whole numbers that every type holds exactly, so an output
// depends only on where in that run it starts. A sentinel is one element changed so that the answer
// changes too: a kernel that skips it is found out, whatever the op.
#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>

#include "kernels/reduce/problem.hpp"
#include "lib/runtime/launch/device.hpp"
#include "lib/runtime/pool/nested_pools.hpp"

namespace cubeprobe::probes::reduce {

class KnownTensor {
 public:
  struct Sentinel {
    std::uint64_t output = 0;
    std::uint64_t position = 0;  // Along the axis.
  };

  // `traffic` is the bytes of the input and the output. The buffer also has a gap between the two.
  static Bytes traffic(const Problem& problem);
  static Bytes buffer_bytes(const Problem& problem);

  // Fills a range of bytes with copies of a period.
  using Filler = std::function<void(IndexRange bytes, std::span<const std::byte> period)>;

  // Both constructors write the input at the buffer's start. The first fills and checks on `pools`.
  KnownTensor(Problem problem, Buffer& buffer, const NestedPools& pools);
  KnownTensor(Problem problem, Buffer& buffer, Filler fill);

  [[nodiscard]] Buffer& buffer() const { return buffer_; }
  // Where the outputs start in the buffer, in elements of the output's type.
  [[nodiscard]] std::uint64_t output_offset() const;

  // Runs `pass` and says what is wrong with its outputs, if anything. Some outputs get a sentinel:
  // the extreme values recur in every run, so nothing else shows that a max skips the axis's ends.
  [[nodiscard]] std::optional<std::string> fault_of(const std::function<void()>& pass);

  // `plant` also poisons the sentinel's output. `remove` restores the input and checks that output.
  void plant(Sentinel sentinel);
  [[nodiscard]] std::optional<std::string> remove(Sentinel sentinel);
  // Picks any position, but half the time one near an end of the axis, which loops special-case.
  [[nodiscard]] Sentinel random_sentinel(std::mt19937_64& random) const;

 private:
  void poison_outputs();
  [[nodiscard]] std::optional<std::string> fault_beside(std::span<const Sentinel> sentinels) const;
  [[nodiscard]] std::uint64_t index_of(std::uint64_t output, std::uint64_t position) const;
  [[nodiscard]] double answer(std::uint64_t first, std::optional<std::uint64_t> sentinel) const;
  [[nodiscard]] std::vector<double> outputs(IndexRange range) const;
  [[nodiscard]] bool agree(double found, double expected) const;
  void store(std::uint64_t index, int value);

  Problem problem_;
  Buffer& buffer_;
  Filler fill_;
  std::optional<NestedPools> pools_;
  std::uint64_t inner_;  // The axis's stride, which is also the number of adjacent outputs.
  ElementType output_type_;
  std::vector<double> answers_;  // Outputs, indexed by their first element's place in the run.
};

}  // namespace cubeprobe::probes::reduce
