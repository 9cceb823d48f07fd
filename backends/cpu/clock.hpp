// The clock as the hot path reads it.
#ifndef PERFSCOPE_BACKENDS_CPU_CLOCK_HPP
#define PERFSCOPE_BACKENDS_CPU_CLOCK_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// A reading of the clock, in the clock's own unit.
using Tick = std::uint64_t;

/// A clock to call. Null stands for the CPU's cycle counter, which is read inline.
using Clock = Tick (*)();

/// Only for a CPU whose counter is trusted: see timebase.hpp.
PERFSCOPE_ALWAYS_INLINE Tick read_cycle_counter() noexcept {
#if defined(__x86_64__)
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
  return high << 32U | low;
#elif defined(__aarch64__)
  Tick ticks = 0;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
  return ticks;
#else
  return 0;
#endif
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
