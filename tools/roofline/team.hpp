// Threads pinned to the cores that this process may use, with arrays sized for their caches.

#ifndef PERFSCOPE_TOOLS_ROOFLINE_TEAM_HPP
#define PERFSCOPE_TOOLS_ROOFLINE_TEAM_HPP

#include <hwloc.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <perfscope/detail/os/guards.hpp>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "roofline/kernels.hpp"
#include "roofline/throughput.hpp"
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
    std::size_t bytes;  ///< The size of an array that fits this level and no nearer one.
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

/// One thread on each of the first few cores, each with an array in its own core's memory.
class PinnedTeam {
 public:
  PinnedTeam(const Topology& topology, std::size_t size) : topology_(topology), members_(size) {
    for (std::size_t core = 0; core < size; ++core) {
      Member& member = members_[core];
      member.levels = topology.levels(core, size);
      member.array.reset(
          static_cast<std::uint64_t*>(std::aligned_alloc(block_bytes, member.bytes())));
      if (member.array == nullptr) throw std::bad_alloc();
    }
    on_each_core([this](std::size_t core) {  // The first to touch a page decides where it is.
      std::memset(members_[core].array.get(), 1, members_[core].bytes());
    });
  }

  [[nodiscard]] const std::vector<Topology::Level>& levels() const { return members_[0].levels; }

  double flops_per_second(const ComputeKernel& kernel) {
    constexpr std::size_t steps = 4096;
    constexpr double growth = 0x1p-40;  // Keeps every value finite and normal.
    Throughput throughput(members_.size());
    on_each_core([&](std::size_t) {
      throughput.take_part([&] {
        kernel.run(steps, growth);
        return steps * kernel.flops_per_step();
      });
    });
    return throughput.best_per_second();
  }

  /// A core that lacks the level, as on a hybrid CPU, works on its memory.
  double bytes_per_second(const MemoryKernel& kernel, const std::string& level) {
    Throughput throughput(members_.size());
    on_each_core([&](std::size_t core) {
      const Member& member = members_[core];
      const auto own =
          std::find_if(member.levels.begin(), member.levels.end() - 1,
                       [&](const Topology::Level& each) { return each.name == level; });
      Sweep sweep(kernel, member.array.get(), own->bytes);
      do sweep();  // The caches must hold what the sweep itself leaves there.
      while (!sweep.is_at_start());
      throughput.take_part(sweep);
    });
    return throughput.best_per_second();
  }

 private:
  struct Member {
    [[nodiscard]] std::size_t bytes() const {
      return levels.back().bytes / block_bytes * block_bytes;
    }

    std::vector<Topology::Level> levels;
    std::unique_ptr<std::uint64_t, void (*)(void*)> array{nullptr, &std::free};
  };

  /// Goes round an array in steps of one size: a slice of a large array, or passes over a small.
  class Sweep {
   public:
    Sweep(const MemoryKernel& kernel, std::uint64_t* array, std::size_t bytes)
        : kernel_(kernel),
          array_(array),
          slice_bytes_(std::clamp(bytes / block_bytes * block_bytes, block_bytes, largest_slice)),
          slices_(std::max<std::size_t>(bytes / slice_bytes_, 1)),
          passes_(slices_ > 1 ? 1 : 16 * largest_slice / slice_bytes_) {}

    double operator()() {
      kernel_.run(array_ + next_ * slice_bytes_ / sizeof *array_, slice_bytes_, passes_);
      next_ = (next_ + 1) % slices_;
      return kernel_.traffic * static_cast<double>(slice_bytes_ * passes_);
    }

    [[nodiscard]] bool is_at_start() const { return next_ == 0; }

   private:
    static constexpr std::size_t largest_slice = std::size_t{1} << 20U;

    const MemoryKernel& kernel_;
    std::uint64_t* array_;
    std::size_t slice_bytes_, slices_, passes_;
    std::size_t next_ = 0;
  };

  /// No thread starts its work unless all exist, since they wait for each other.
  void on_each_core(const std::function<void(std::size_t)>& work) const {
    std::vector<std::thread> threads;
    std::atomic<bool> all_pinned{true};
    std::shared_mutex gate;
    std::unique_lock closed(gate);
    const auto run = [&](std::size_t core) {
      if (!topology_.pin_to(core)) all_pinned = false;
      const std::shared_lock passed(gate);
      if (threads.size() == members_.size()) work(core);
    };
    detail::without_throwing([&] {
      while (threads.size() < members_.size()) threads.emplace_back(run, threads.size());
    });
    closed.unlock();
    for (std::thread& each : threads) each.join();
    if (threads.size() < members_.size() || !all_pinned)
      fail("The system refuses to pin a thread to each of {} cores.", members_.size());
  }

  const Topology& topology_;
  std::vector<Member> members_;
};

}  // namespace perfscope::tool

#endif
