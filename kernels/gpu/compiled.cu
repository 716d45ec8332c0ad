// Instantiates the kernels for CUDA, with every value of their parameters.
#include <map>
#include <utility>

#include "kernels/gpu/cuda.cuh"
#include "kernels/gpu/parameters.hpp"

namespace cubeprobe::cuda {

#include "kernels/gpu/bindings.cl"

// f16 and bf16 are only stored, never computed in, so they are passed as raw bits.
template <ElementType Type>
using Native =
    std::conditional_t<half_kind(Type) != 0, ushort,
                       std::tuple_element_t<static_cast<std::size_t>(Type), ElementTypes>>;

template <int WIDTH, int UNROLL, int SOURCES, bool STORES, bool SCALES>
struct Streaming {
  using Vector = Pack<float, WIDTH>;
  using Words = Pack<uint, WIDTH>;
#include "kernels/gpu/stream.cl"
};

struct WordKernels {
#include "kernels/gpu/words.cl"
};

template <int WIDTH, int UNROLL>
struct Tiling {
  using Element = float;
  using Vector = Pack<float, WIDTH>;
#include "kernels/gpu/tiles.cl"
};

template <typename Element, int WIDTH, int CHAINS>
struct Chaining {
  using Vector = Pack<Element, WIDTH>;
#include "kernels/gpu/chains.cl"
};

template <typename Input, typename Lane, typename Value, typename Extra, bool ADDS, bool PICKS,
          bool FLOATING, int HALF, int LANES, bool ACROSS>
struct Reducing {
#include "kernels/gpu/totals.cl"
// reduce.cl uses the definitions in totals.cl.
#include "kernels/gpu/reduce.cl"
};

// The table stays in constant memory, though its address is taken.
#define ENTRY(name)                                                 \
  template <typename Source>                                        \
  __global__ void name(uchar* first, uchar* second, uchar* third,   \
                       const __grid_constant__ KernelTable table) { \
    extern __shared__ ulong shared[];                               \
    Source::name(first, second, third, &table, shared);             \
  }
ENTRY(stream)
ENTRY(fill)
ENTRY(check)
ENTRY(count)
ENTRY(copy_tiles)
ENTRY(chains)
ENTRY(fold)
ENTRY(merge)

namespace {

using Entry = void (*)(uchar*, uchar*, uchar*, KernelTable);
using Registry = std::map<std::pair<std::string, std::vector<int>>, Entry>;

template <typename... Parameters>
void enter(Registry& registry, const char* name, Entry entry, Parameters... parameters) {
  registry[{name, {static_cast<int>(parameters)...}}] = entry;
}

template <std::size_t Index>
void enter_stream(Registry& registry) {
  constexpr Traffic traffic = all_traffic[Index % all_traffic.size()];
  constexpr std::size_t rest = Index / all_traffic.size();
  constexpr int width = cuda_widths[rest % cuda_widths.size()];
  constexpr int unroll = gpu_unrolls[rest / cuda_widths.size()];
  enter(registry, "stream",
        stream<Streaming<width, unroll, traffic.sources, traffic.stores, traffic.scales>>,
        ElementType::f32, width, unroll, traffic.sources, traffic.stores, traffic.scales);
  if constexpr (Index % all_traffic.size() == 0) {
    enter(registry, "copy_tiles", copy_tiles<Tiling<width, unroll>>, ElementType::f32, width,
          unroll);
  }
}

template <std::size_t Index>
void enter_chains(Registry& registry) {
  constexpr int length = gpu_chain_counts[Index];
  enter(registry, "chains", chains<Chaining<float, 1, length>>, ElementType::f32, 1, length);
  enter(registry, "chains", chains<Chaining<double, 1, length>>, ElementType::f64, 1, length);
}

template <std::size_t Index>
void enter_reduction(Registry& registry) {
  constexpr ReduceOp op = op_families[Index % op_families.size()];
  constexpr ElementType type = reducible_types[Index / op_families.size()];
  constexpr FoldTypes types = fold_types(op, type);
  constexpr int lanes = 16 / element_bytes(type);
  using Along = Reducing<Native<type>, Native<types.lane>, Native<types.value>, Native<types.extra>,
                         adds(op), picks(op), is_float(type), half_kind(type), lanes, false>;
  using Across =
      Reducing<Native<type>, Native<types.lane>, Native<types.value>, Native<types.extra>, adds(op),
               picks(op), is_float(type), half_kind(type), lanes, true>;
  for (const bool across : {false, true}) {
    for (const auto& [name, entry] :
         {std::pair<const char*, Entry>("fold", across ? Entry{fold<Across>} : Entry{fold<Along>}),
          std::pair<const char*, Entry>("merge", merge<Along>)}) {
      enter(registry, name, entry, type, types.lane, types.value, types.extra, adds(op), picks(op),
            is_float(type), half_kind(type), lanes, across);
    }
  }
}

template <std::size_t... Streams, std::size_t... Chains, std::size_t... Reductions>
Registry all_kernels(std::index_sequence<Streams...>, std::index_sequence<Chains...>,
                     std::index_sequence<Reductions...>) {
  Registry registry;
  enter(registry, "fill", fill<WordKernels>);
  enter(registry, "check", check<WordKernels>);
  enter(registry, "count", count<WordKernels>);
  (enter_stream<Streams>(registry), ...);
  (enter_chains<Chains>(registry), ...);
  (enter_reduction<Reductions>(registry), ...);
  return registry;
}

}  // namespace
}  // namespace cubeprobe::cuda

const void* cubeprobe::cuda_function(const std::string& entry, const std::vector<int>& parameters) {
  static const cuda::Registry registry = cuda::all_kernels(
      std::make_index_sequence<all_traffic.size() * cuda_widths.size() * gpu_unrolls.size()>(),
      std::make_index_sequence<gpu_chain_counts.size()>(),
      std::make_index_sequence<op_families.size() * reducible_types.size()>());
  const auto found = registry.find({entry, parameters});
  return found == registry.end() ? nullptr : reinterpret_cast<const void*>(found->second);
}
