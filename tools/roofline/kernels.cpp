// Highway compiles this file once for each instruction set.
#include "roofline/kernels.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "roofline/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace perfscope::tool::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Independent sums: enough to hide the latency of every pipe, and few enough to stay in registers.
constexpr std::size_t chains = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 12 : 24;
constexpr bool has_vectors = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

// Scalable vectors cannot be in arrays, so the loops hold theirs as parameter packs.

template <class Tag, class... Vectors>
HWY_INLINE auto sum_of(Tag tag, Vectors... vectors) {
  auto sum = hn::Zero(tag);
  ((sum = hn::Add(sum, vectors)), ...);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

template <class Tag, class Vector, class... Vectors>
HWY_INLINE double grow(Tag tag, std::size_t steps, Vector growth, Vectors... x) {
  for (; steps > 0; --steps) ((x = hn::MulAdd(x, growth, x)), ...);
  return static_cast<double>(sum_of(tag, x...));
}

template <class Tag, std::size_t... Chain>
double multiply_add(std::size_t steps, double growth) {
  using Lane = hn::TFromD<Tag>;
  const Tag tag;
  return grow(tag, steps, hn::Set(tag, static_cast<Lane>(growth)),
              hn::Set(tag, Lane{Chain + 1})...);
}

template <class Lane, std::size_t Lanes, std::size_t... Chain>
void add_widths(std::vector<ComputeKernel>& kernels, std::index_sequence<Chain...> each_chain) {
  using Tag = hn::CappedTag<Lane, Lanes>;
  if (hn::Lanes(Tag()) != Lanes) return;
  kernels.push_back({Lanes, sizeof(Lane), chains, &multiply_add<Tag, Chain...>});
  constexpr std::size_t next_bytes = Lanes == 1 ? 16 : 2 * Lanes * sizeof(Lane);
  if constexpr (has_vectors && next_bytes <= HWY_MIN(HWY_MAX_BYTES, 256))
    add_widths<Lane, next_bytes / sizeof(Lane)>(kernels, each_chain);
}

using Words = hn::CappedTag<std::uint64_t, 32>;

template <class... Vectors>
HWY_INLINE std::uint64_t add_up(const std::uint64_t* array, std::size_t bytes, std::size_t passes,
                                Vectors... sum) {
  const Words tag;
  const std::uint64_t* const end = array + bytes / sizeof *array;
  for (; passes > 0; --passes) {
    for (const std::uint64_t* next = array; next != end;)
      ((sum = hn::Add(sum, hn::Load(tag, next)), next += hn::Lanes(tag)), ...);
  }
  return sum_of(tag, sum...);
}

std::uint64_t read(std::uint64_t* array, std::size_t bytes, std::size_t passes) {
  const auto zero = hn::Zero(Words());
  return add_up(array, bytes, passes, zero, zero, zero, zero, zero, zero, zero, zero);
}

std::uint64_t update(std::uint64_t* array, std::size_t bytes, std::size_t passes) {
  const Words tag;
  const std::size_t half = bytes / sizeof *array / 2;
  for (; passes > 0; --passes) {
    for (std::uint64_t* next = array; next != array + half;) {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i, next += hn::Lanes(tag))
        hn::Store(hn::Add(hn::Load(tag, next), hn::Load(tag, next + half)), tag, next);
    }
  }
  return 0;
}

void list_kernels(Kernels& kernels) {
  kernels = {hwy::TargetName(HWY_TARGET), {}, {1, &read}, {1.5, &update}};
  add_widths<double, 1>(kernels.compute, std::make_index_sequence<chains>());
  add_widths<float, 1>(kernels.compute, std::make_index_sequence<chains>());
}

}  // namespace perfscope::tool::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace perfscope::tool {

HWY_EXPORT(list_kernels);

Kernels best_kernels() {
  Kernels kernels{};
  HWY_DYNAMIC_DISPATCH(list_kernels)(kernels);
  return kernels;
}

}  // namespace perfscope::tool
#endif
