// How much of a GPU's compute unit a kernel can fill. Needs no GPU and no vendor header.

#ifndef PERFSCOPE_PROFILE_OCCUPANCY_HPP
#define PERFSCOPE_PROFILE_OCCUPANCY_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/macros.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE

/// The resource that stops one more block from fitting on a compute unit.
enum class Limiter : std::uint8_t {
  warps,  ///< Also a block larger than the hardware or the launch bound allows.
  blocks,
  registers,
  accumulator_registers,
  scalar_registers,
  shared_memory,
  barriers
};

constexpr std::string_view to_string(Limiter limiter) noexcept {
  switch (limiter) {
    case Limiter::warps: return "warps";
    case Limiter::blocks: return "blocks";
    case Limiter::registers: return "registers";
    case Limiter::accumulator_registers: return "accumulator_registers";
    case Limiter::scalar_registers: return "scalar_registers";
    case Limiter::shared_memory: return "shared_memory";
    case Limiter::barriers: return "barriers";
  }
  return {};
}

namespace detail {

/// The noun for what `Occupancy::raised_at` counts.
constexpr const char* counted_noun(Limiter limiter) noexcept {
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

}  // namespace detail

/// What one block of a kernel needs. An architecture ignores the resources that it does not have.
struct KernelResources {
  int threads_per_block = 0;
  int registers_per_thread = 0;  ///< VGPRs on AMD.
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t max_dynamic_shared_bytes = 0;  ///< The kernel's opt-in; 0 for the default limit.
  int carve_out_percent = -1;                ///< -1 for no preference.
  int barriers = 1;
  int scalar_registers = 0;       ///< SGPRs.
  int accumulator_registers = 0;  ///< AGPRs that `registers_per_thread` does not include.
  int wave_size = 0;              ///< 0 for the architecture's default.
  int max_threads_per_block = 0;  ///< The launch bound; 0 for none.
};

/// How much of one unit a kernel can fill. A unit is an SM, a CU on gfx9, or a WGP on gfx10 and 11.
struct Occupancy {
  int blocks_per_unit = 0;  ///< 0 if the kernel cannot launch.
  int warps_per_unit = 0;
  int max_warps_per_unit = 0;
  double fraction = 0;
  Limiter limiter = Limiter::warps;

  /// The fraction at `raised_at` with all else unchanged; 0 if no such change would raise it.
  double raised_fraction = 0;
  /// Threads per block if the limiter is `warps` or `blocks`; else the limiter's own count:
  /// registers, static plus dynamic shared bytes, or barriers.
  std::size_t raised_at = 0;

  /// The largest block with the highest fraction, all else unchanged; 0 if none can launch.
  int best_block_size = 0;
  double best_block_fraction = 0;
};

/// Empty for an unknown architecture or for resources that make no sense.
[[nodiscard]] PERFSCOPE_API std::optional<Occupancy> estimate_occupancy(
    std::string_view architecture, const KernelResources& kernel) noexcept;

/// For a kernel that has not opted in to more shared memory than the default limit.
[[nodiscard]] PERFSCOPE_API std::optional<Occupancy> estimate_occupancy(
    std::string_view architecture, int threads_per_block, int registers_per_thread,
    std::size_t shared_bytes) noexcept;

/// Such as "at 64 registers, 50% becomes 67%". Empty if no single change would help.
[[nodiscard]] PERFSCOPE_API std::string advice(const Occupancy& occupancy);

PERFSCOPE_END_NAMESPACE

#endif
