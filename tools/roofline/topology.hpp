// The cores that this process may use, and their caches, from hwloc.

#ifndef PERFSCOPE_TOOLS_ROOFLINE_TOPOLOGY_HPP
#define PERFSCOPE_TOOLS_ROOFLINE_TOPOLOGY_HPP

#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace perfscope::tool {

class Topology {
 public:
  Topology() {
    hwloc_topology_t made = nullptr;
    if (hwloc_topology_init(&made) != 0) throw std::bad_alloc();
    topology_.reset(made);
    hwloc_topology_set_flags(
        made, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
    if (hwloc_topology_load(made) != 0)
      fail("hwloc cannot describe this machine: {}.", system_message(errno));
    const int depth = hwloc_get_type_or_below_depth(made, HWLOC_OBJ_CORE);
    for (unsigned i = 0; i < hwloc_get_nbobjs_by_depth(made, depth); ++i)
      cores_.push_back(hwloc_get_obj_by_depth(made, depth, i));
  }

  [[nodiscard]] std::size_t cores() const { return cores_.size(); }

  /// Keeps the calling thread on that core. False if the system refuses.
  [[nodiscard]] bool pin_to(std::size_t core) const {
    return hwloc_set_cpubind(topology_.get(), cores_[core]->cpuset, HWLOC_CPUBIND_THREAD) == 0;
  }

  struct Level {
    std::string name;
    std::size_t bytes;  ///< An array that fits this level and no nearer one.
  };

  /// For one core, while the first `busy` cores all work. The last level is memory.
  [[nodiscard]] std::vector<Level> levels(std::size_t core, std::size_t busy) const {
    std::vector<Level> levels;
    std::size_t nearer = 0;
    for (hwloc_obj_t above = cores_[core]; above != nullptr; above = above->parent) {
      if (hwloc_obj_type_is_dcache(above->type) == 0 || above->attr->cache.size == 0) continue;
      const std::size_t share = above->attr->cache.size / sharers(above, busy);
      levels.push_back({fmt::format("L{}", above->attr->cache.depth),
                        std::max(share / 3, nearer + std::min(nearer, share / 2))});
      nearer += share;
    }
    constexpr std::size_t least_for_all = std::size_t{256} << 20U;
    levels.push_back({"memory", std::max(6 * nearer, least_for_all / busy)});
    return levels;
  }

 private:
  [[nodiscard]] std::size_t sharers(hwloc_obj_t cache, std::size_t busy) const {
    std::size_t count = 0;
    for (std::size_t core = 0; core < busy; ++core)
      count += hwloc_bitmap_intersects(cache->cpuset, cores_[core]->cpuset) != 0 ? 1U : 0U;
    return count;
  }

  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology_{nullptr,
                                                                        &hwloc_topology_destroy};
  std::vector<hwloc_obj_t> cores_;
};

}  // namespace perfscope::tool

#endif
