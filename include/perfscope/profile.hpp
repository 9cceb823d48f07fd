// The result of a run as a plain value. Analysis and exporters see nothing else.
#ifndef PERFSCOPE_PROFILE_HPP
#define PERFSCOPE_PROFILE_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfscope/occupancy.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/value.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

using Duration = std::chrono::nanoseconds;

enum class Kind : std::uint8_t { host, kernel, transfer };

constexpr std::string_view to_string(Kind kind) noexcept {
  switch (kind) {
    case Kind::kernel: return "kernel";
    case Kind::transfer: return "transfer";
    case Kind::host: break;
  }
  return "host";
}

/// How many calls took about `duration`.
struct Bin {
  Duration duration{};
  std::uint64_t calls = 0;
};

/// Statistics of a region's calls. A call that is still open counts with its time so far.
struct Times {
  Duration total{};  ///< Summed over threads.
  Duration self{};   ///< `total` less the children that ran on the same thread.
  Duration first{};
  Duration min{};
  Duration max{};
  Duration stddev{};

  /// Elapsed time during which at least one thread was in the region.
  std::optional<Duration> wall;
  bool wall_is_estimate = false;

  /// Percentiles and the histogram hold the finished calls after the first.
  std::optional<Duration> p50, p90, p99;
  std::vector<Bin> histogram;  ///< By rising duration.
};

struct Counter {
  std::string event;
  std::int64_t count = 0;
};

/// Every call with one parent, name and kind. What was not measured is empty.
struct Region {
  std::size_t id = 0;  ///< Its index in `Profile::regions`.
  std::optional<std::size_t> parent;
  std::string name;
  Kind kind = Kind::host;
  bool iteration = false;  ///< Marked with PERFSCOPE_ITERATION.

  /// Zero only for a region that is kept for its children's sake; its times then mean nothing.
  std::uint64_t calls = 0;
  std::uint64_t open_calls = 0;  ///< How many of `calls` have not ended.
  std::uint64_t threads = 0;

  Times host;
  std::optional<Times> device;

  std::optional<double> flops;
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> items;
  std::optional<Occupancy> occupancy;
  std::vector<Counter> counters;

  /// The inclusive count of a hardware event.
  [[nodiscard]] std::optional<std::int64_t> counter(std::string_view event) const noexcept {
    for (const Counter& each : counters) {
      if (each.event == event) return each.count;
    }
    return std::nullopt;
  }
};

struct Metadatum {
  std::string key;
  Value value;
};

struct Profile {
  std::vector<Metadatum> metadata;
  /// Depth first: each region is followed by its descendants. Siblings are in order of first call.
  std::vector<Region> regions;
  /// Misuse, bad settings and lost data, a sentence each.
  std::vector<std::string> notes;
  /// Since the program started, or since the last `reset()`.
  Duration elapsed{};
  /// The part of `elapsed` during which no thread was in any region.
  std::optional<Duration> outside;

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
    for (const Metadatum& each : metadata) {
      if (each.key == key) return each.value.get_if<T>();
    }
    return nullptr;
  }
  template <class T>
  void find_metadata(std::string_view) const&& = delete;
};

PERFSCOPE_END_NAMESPACE

#endif
