// One description of a compute unit, which both vendors' tables fill in.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_UNIT_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_UNIT_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

inline constexpr int kib = 1024;

/// Where a unit keeps accumulator registers.
enum class Accumulators : std::uint8_t { none, own_file, shared_file };

struct Unit {
  int warp_size = 0;
  int max_warps = 0;
  int max_blocks = 0;
  int max_threads_per_block = 1024;

  // A warp takes its registers from the file of one partition. All are counted for one lane.
  int partitions = 4;
  int register_file = 0;
  int register_granule = 0;
  int max_registers_per_thread = 0;
  int max_registers_per_block = 0;
  Accumulators accumulators = Accumulators::none;
  bool limits_scalar_registers = false;

  // In bytes.
  int shared = 0;
  int least_carve_out = 0;  ///< Equals `shared` where the split with the L1 cache is fixed.
  int shared_granule = 0;
  int shared_reserved_per_block = 0;
  int shared_per_block = 0;
  int shared_per_block_opted_in = 0;

  int barriers = 0;  ///< 0 where they never run out.
  /// A block of several warps takes one barrier, whatever its code uses; a lone warp takes none.
  bool implicit_barrier = false;
};

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
