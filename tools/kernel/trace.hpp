// What the emulator saw: each warp's path and accesses, and each instruction's habits.

#ifndef PERFSCOPE_TOOLS_KERNEL_TRACE_HPP
#define PERFSCOPE_TOOLS_KERNEL_TRACE_HPP

#include <cstdint>
#include <vector>

namespace perfscope::tool::kernel {

inline constexpr std::uint64_t sector_bytes = 32, line_bytes = 128;

/// The sectors of one line of the cache that an access touches.
struct Line {
  std::uint64_t number : 60;
  std::uint64_t sectors : 4;
};

/// One warp's run of one load, store or atomic.
struct Access {
  enum class Space : std::uint8_t { none, constant, shared, global };  ///< Local memory is global.

  Space space = Space::none;
  std::uint8_t passes = 0;  ///< Through the banks; for an atomic or a constant, one for each turn.
  std::uint16_t line_count = 0;
  std::uint32_t first_line = 0;
};

struct WarpTrace {
  std::vector<std::uint32_t> blocks;
  std::vector<Access> accesses;
  std::vector<Line> lines;
};

struct BlockTrace {
  std::vector<WarpTrace> warps;
  double instructions = 0;  ///< In the traces, summed over warps.
  bool is_cut = false;      ///< Some warp went on after its trace.
};

/// Sums over the traced runs of one instruction, by warps.
struct Habits {
  double runs = 0;
  double sectors = 0, needed_sectors = 0;  ///< Of global memory.
  double passes = 0, needed_passes = 0;    ///< Of shared memory.
  double diverged = 0;
  double redundant = 0;  ///< A store changed nothing, or the warp had loaded the same already.
  double all_equal = 0;  ///< One value at several addresses.
};

}  // namespace perfscope::tool::kernel

#endif
