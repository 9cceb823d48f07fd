#ifndef PERFSCOPE_OCCUPANCY_HPP
#define PERFSCOPE_OCCUPANCY_HPP

#include <cstdint>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE

/// The resource that stops one more block from fitting on a compute unit.
enum class Limiter : std::uint8_t { warps, blocks, registers, shared_memory, barriers };

/// How much of one compute unit a kernel can fill.
struct Occupancy {
  int blocks_per_unit = 0;
  double fraction = 0;
  Limiter limiter = Limiter::warps;
};

PERFSCOPE_END_NAMESPACE

#endif
