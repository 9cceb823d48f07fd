// The result of a run as a plain value. Analysis and exporters see nothing else.

#ifndef PERFSCOPE_PROFILE_PROFILE_HPP
#define PERFSCOPE_PROFILE_PROFILE_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfscope/profile/gpu.hpp>
#include <perfscope/profile/memory.hpp>
#include <perfscope/profile/region.hpp>
#include <perfscope/profile/timeline.hpp>
#include <perfscope/profile/value.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

struct Profile {
  std::vector<Metadatum> metadata;
  /// Depth first: each region is followed by its descendants. Siblings are in order of first call.
  std::vector<Region> regions;
  std::vector<Device> devices;
  std::vector<MemorySpace> memory;
  std::optional<Timeline> timeline;  ///< Only the trace format holds it.
  /// The events that were multiplexed, and whose counts are therefore estimates.
  std::vector<std::string> estimated_counters;
  /// Misuse, bad settings and lost data, a sentence each.
  std::vector<std::string> notes;
  /// Since the program started, or since the last `reset()`.
  Duration elapsed{};
  /// The part of `elapsed` during which no thread was in any region.
  std::optional<Duration> outside;
  /// The most resident memory that the process has had.
  std::optional<std::uint64_t> peak_memory_bytes;
  /// Of the time that the main thread has been ready to run, the part that it waited for a core.
  std::optional<double> preempted_share;
  /// The least that timing one call costs: two readings of the clock.
  std::optional<Duration> scope_cost;
  /// How many of the files that include perfscope were compiled without optimisation.
  std::uint64_t unoptimised_files = 0;

  /// How many processes' profiles were merged into this one; 0 if it is a process's own.
  std::uint64_t merged_ranks = 0;
  /// The range of each key that is not in `metadata` because some rank differs in it or lacks it.
  std::vector<Metadatum> metadata_min, metadata_max;

  /// The region at `path`, or null. With no `kind`, the first of any kind.
  [[nodiscard]] const Region* find(std::initializer_list<std::string_view> path,
                                   std::optional<Kind> kind = std::nullopt) const& noexcept {
    const std::string_view* const last = path.end();
    for (const Region& candidate : regions) {
      if (kind && candidate.kind != *kind) continue;
      const Region* region = &candidate;
      const std::string_view* name = last;
      while (region != nullptr && name != path.begin() && region->name == name[-1]) {
        region = region->parent ? &regions[*region->parent] : nullptr;
        --name;
      }
      if (region == nullptr && name == path.begin()) return &candidate;
    }
    return nullptr;
  }
  /// The result would point into a profile that is about to be destroyed.
  void find(std::initializer_list<std::string_view>, std::optional<Kind> = {}) const&& = delete;

  /// The metadata value under `key` if it is a `T`, else null.
  template <class T>
  [[nodiscard]] const T* find_metadata(std::string_view key) const& noexcept {
    return detail::find_value<T>(metadata, key);
  }
  template <class T>
  void find_metadata(std::string_view) const&& = delete;
};

PERFSCOPE_END_NAMESPACE

#endif
