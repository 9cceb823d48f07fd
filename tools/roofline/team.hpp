#ifndef PERFSCOPE_TOOLS_ROOFLINE_TEAM_HPP
#define PERFSCOPE_TOOLS_ROOFLINE_TEAM_HPP

#include <atomic>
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
#include "roofline/topology.hpp"

namespace perfscope::tool {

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
