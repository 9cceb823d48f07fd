// A remedy in words.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_ADVICE_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_ADVICE_HPP

#include <cstddef>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <string>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

/// What a remedy for `limiter` counts.
constexpr const char* counted(Limiter limiter) noexcept {
  switch (limiter) {
    case Limiter::registers: return "register";
    case Limiter::accumulator_registers: return "accumulator register";
    case Limiter::scalar_registers: return "scalar register";
    case Limiter::shared_memory: return "shared byte";
    case Limiter::barriers: return "barrier";
    case Limiter::warps:
    case Limiter::blocks: break;
  }
  return "thread";
}

inline std::string promise(Limiter limiter, std::size_t count, double from, double to) {
  const bool per_block =
      limiter == Limiter::warps || limiter == Limiter::blocks || limiter == Limiter::shared_memory;
  Text text;
  text << "at " << count << ' ' << counted(limiter) << (count == 1 ? "" : "s")
       << (per_block ? " per block, " : ", ") << Fixed{from * 100, 0} << "% becomes "
       << Fixed{to * 100, 0} << '%';
  return text.take();
}

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
