// Chooses the blocks that stand for a grid, runs them, and sees what data they share.

#ifndef PERFSCOPE_TOOLS_KERNEL_SAMPLE_HPP
#define PERFSCOPE_TOOLS_KERNEL_SAMPLE_HPP

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>
#include <vector>

#include "caches.hpp"
#include "emulator.hpp"

namespace perfscope::tool::kernel {

/// Blocks that are taken to be alike.
struct Stratum {
  double share = 0;  ///< Of the grid.
  std::vector<const BlockTrace*> traces;
  double traced = 0;        ///< The instructions of a block's trace.
  double instructions = 0;  ///< Those of a whole block.
};

class Sample {
 public:
  /// About as many instructions as the resident warps may have in their traces.
  static constexpr std::uint64_t budget = 600'000;

  Sample(Emulator& emulator, const Extent& grid, std::uint64_t resident_warps)
      : emulator_(emulator), grid_(grid), limit_(budget / resident_warps) {
    // The last block along an axis is often partly empty. On a long axis that does not matter.
    constexpr std::uint64_t short_axis = 24;
    for (unsigned at_ends = 0; at_ends < 8; ++at_ends) {
      Extent first{};
      Extent size = grid;
      for (unsigned axis = 0; axis < 3; ++axis) {
        const bool is_split = grid[axis] > 1 && grid[axis] <= short_axis;
        const bool is_at_end = (at_ends >> axis & 1U) != 0;
        first[axis] = is_at_end ? grid[axis] - 1 : 0;
        size[axis] = is_at_end ? (is_split ? 1 : 0) : grid[axis] - (is_split ? 1 : 0);
      }
      if (size.volume() > 0) add_stratum(first, size);
    }
  }

  /// They are the most likely to go out of bounds.
  void try_corners() {
    trace_of({});
    trace_of({{grid_[0] - 1, grid_[1] - 1, grid_[2] - 1}});
  }

  /// Compares a block's data with its neighbours'. What they share, only the first of a row loads,
  /// provided that L2 holds it until the others come.
  void find_sharing(double l2_bytes, double at_once, double busy, Sharing& sharing) {
    const BlockTrace& own = trace_of(first_);
    const Footprint mine = footprint_of(own);
    const double bytes =
        static_cast<double>(mine.size() * sector_bytes) * strata[0].instructions / strata[0].traced;
    std::map<std::uint64_t, double> shares;
    for (const std::uint64_t sector : mine) shares[sector] = 1;
    const auto mean_share = [&shares] {
      double sum = 0;
      for (const auto& [sector, share] : shares) sum += share;
      return shares.empty() ? 1 : sum / static_cast<double>(shares.size());
    };
    double distance = 1;
    for (unsigned axis = 0; axis < 3; distance *= static_cast<double>(grid_[axis++])) {
      if (grid_[axis] == 1) continue;
      Extent neighbour = first_;
      neighbour[axis] = first_[axis] > 0 ? first_[axis] - 1 : 1;
      const bool is_held = distance * bytes * mean_share() <= l2_bytes;
      const double sharers = std::min(static_cast<double>(grid_[axis]),
                                      is_held ? HUGE_VAL : std::max(at_once / distance, 1.0));
      for (const std::uint64_t sector : footprint_of(trace_of(neighbour))) {
        if (const auto found = shares.find(sector); found != shares.end()) found->second /= sharers;
      }
    }
    sharing.loaded_from_dram = sharing.stored_to_dram = mean_share();
    sharing.l2_bytes = l2_bytes / std::max(busy * mean_share(), 1.0);
    // Atomics meet only on data that blocks share.
    const auto shared =
        std::count_if(shares.begin(), shares.end(), [](auto& each) { return each.second < 1; });
    sharing.contention = shared > 0 ? busy / static_cast<double>(shared) : 0;
  }

  [[nodiscard]] std::size_t blocks_run() const { return traces_.size(); }

  std::vector<Stratum> strata;

 private:
  using Footprint = std::unordered_set<std::uint64_t>;

  static Footprint footprint_of(const BlockTrace& block) {
    Footprint sectors;
    for (const WarpTrace& warp : block.warps) {
      for (const Line& line : warp.lines) {
        for (unsigned i = 0; i < 4; ++i) {
          if ((line.sectors >> i & 1U) != 0) sectors.insert(std::uint64_t{line.number} * 4 + i);
        }
      }
    }
    return sectors;
  }

  /// No block runs twice, since its stores would then change nothing.
  const BlockTrace& trace_of(const Extent& block) {
    const auto [found, is_new] = traces_.try_emplace(block);
    if (is_new) found->second = emulator_.trace(block, limit_);
    return found->second;
  }

  /// Its blocks are spread evenly along each axis. Long ones get fewer samples.
  void add_stratum(const Extent& first, const Extent& size) {
    constexpr double places[] = {0.5, 0.19, 0.81, 0.36, 0.64, 0.06, 0.94};
    Stratum& stratum = strata.emplace_back();
    stratum.share = static_cast<double>(size.volume()) / static_cast<double>(grid_.volume());
    for (std::size_t i = 0; i < std::size(places) && stratum.instructions < budget / 6.0; ++i) {
      Extent block = first;
      for (std::size_t axis = 0; axis < 3; ++axis)
        block[axis] += static_cast<std::uint64_t>(places[i * (axis + 1) % std::size(places)] *
                                                  static_cast<double>(size[axis]));
      if (traces_.count(block) != 0) continue;
      if (traces_.empty()) first_ = block;
      const BlockTrace& trace = *stratum.traces.emplace_back(&trace_of(block));
      stratum.traced += trace.instructions;
      stratum.instructions += trace.is_cut ? emulator_.finish() : trace.instructions;
    }
    stratum.traced /= static_cast<double>(stratum.traces.size());
    stratum.instructions /= static_cast<double>(stratum.traces.size());
  }

  Emulator& emulator_;
  const Extent grid_;
  const std::uint64_t limit_;
  Extent first_{};
  std::map<std::array<std::uint64_t, 3>, BlockTrace> traces_;
};

}  // namespace perfscope::tool::kernel

#endif
