// One profile from those of several ranks. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_MERGE_HPP
#define PERFSCOPE_ANALYSIS_MERGE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/merge/region.hpp>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/index.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline constexpr auto identity = [](const Region& region) {
  return std::tie(region.parent, region.name, region.kind, region.direction);
};

/// Finds regions by identity in a list that grows.
class RegionFinder {
 public:
  explicit RegionFinder(const std::vector<Region>& regions) noexcept : regions_(regions) {}

  /// The list's size if `wanted` is not there; the caller must then append it.
  std::size_t find(const Region& wanted) {
    const auto is_wanted = [&](std::size_t id) {
      return identity(regions_[id]) == identity(wanted);
    };
    // Ranks mostly have the same tree, and then nothing is hashed.
    if (next_ < regions_.size() && is_wanted(next_)) return next_++;
    for (; indexed_ < regions_.size(); ++indexed_)
      index_.find_or_add(hash_of(regions_[indexed_]), [](std::size_t) { return false; });
    const std::size_t found = index_.find_or_add(hash_of(wanted), is_wanted);
    if (found == indexed_) ++indexed_;
    next_ = found + 1;
    return found;
  }

 private:
  static std::uint64_t hash_of(const Region& region) noexcept {
    return mix(hash(region.name), region.parent ? *region.parent + 1 : 0);
  }

  const std::vector<Region>& regions_;
  Index index_;
  std::size_t indexed_ = 0;
  std::size_t next_ = 0;
};

/// Depth first. Siblings keep the order of the lowest rank that has them.
inline void put_in_order(std::vector<Region>& regions) {
  analysis::Ids ids = analysis::all_ids(regions);
  const auto earlier = [&regions](std::size_t a, std::size_t b) {
    const auto order = [](const Region& region) {
      return std::tuple_cat(first_seen(*region.per_rank),
                            std::tie(region.name, region.kind, region.direction));
    };
    return order(regions[a]) < order(regions[b]);
  };
  if (!std::is_sorted(ids.begin(), ids.end(), earlier)) std::sort(ids.begin(), ids.end(), earlier);
  analysis::rearrange(regions, ids);
}

inline void combine(std::vector<Region>& into, std::vector<Region>& from) {
  RegionFinder finder(into);
  std::vector<std::size_t> ids;  // Of `from`'s regions in `into`.
  ids.reserve(from.size());
  for (Region& region : from) {
    if (region.parent) region.parent = ids[*region.parent];
    ids.push_back(finder.find(region));
    if (ids.back() < into.size()) {
      combine(into[ids.back()], region);
    } else {
      into.push_back(std::move(region));
    }
  }
  put_in_order(into);
}

/// Orders all values: truth values, numbers, then text. A long double holds any 64-bit integer.
inline std::tuple<int, long double, std::string_view, int> order_of(const Value& value) noexcept {
  std::tuple<int, long double, std::string_view, int> order;
  value.visit([&order](const auto& held) {
    using T = std::decay_t<decltype(held)>;
    if constexpr (std::is_same_v<T, std::string>) {
      order = {3, 0, held, 0};
    } else if constexpr (std::is_same_v<T, double>) {
      order = {is_finite(held) ? 1 : 2, is_finite(held) ? held : 0, {}, std::signbit(held) ? 2 : 3};
    } else {
      order = {std::is_same_v<T, bool> ? 0 : 1,
               static_cast<long double>(held),
               {},
               std::is_signed_v<T> ? 1 : 0};
    }
  });
  return order;
}

/// Moves what `other` does not share from the profile's metadata to its ranges.
inline void set_aside_differences(Profile& profile, const std::vector<Metadatum>& other) {
  std::vector<Metadatum> common;
  std::vector<Metadatum> least;
  auto match = other.begin();
  for (Metadatum& own : profile.metadata) {
    while (match != other.end() && match->key < own.key) ++match;
    const bool same = match != other.end() && match->key == own.key &&
                      order_of(match->value) == order_of(own.value);
    (same ? common : least).push_back(std::move(own));
  }
  profile.metadata = std::move(common);
  std::vector<Metadatum> greatest = least;
  const auto ignore = [](const Metadatum&, const Metadatum&) {};
  unite(profile.metadata_min, least, key, ignore);
  unite(profile.metadata_max, greatest, key, ignore);
}

inline void combine_metadata(Profile& into, Profile& from) {
  set_aside_differences(into, from.metadata);
  set_aside_differences(from, into.metadata);
  unite(into.metadata_min, from.metadata_min, key, [](Metadatum& own, Metadatum& other) {
    if (order_of(other.value) < order_of(own.value)) own = std::move(other);
  });
  unite(into.metadata_max, from.metadata_max, key, [](Metadatum& own, Metadatum& other) {
    if (order_of(own.value) < order_of(other.value)) own = std::move(other);
  });
}

inline void unite_texts(std::vector<std::string>& into, const std::vector<std::string>& from) {
  into.insert(into.end(), from.begin(), from.end());
  sort_uniquely(into);
}

/// Notes can differ from rank to rank, so only the first 200 in the alphabet stay.
inline void combine_notes(std::vector<std::string>& into, const std::vector<std::string>& from) {
  constexpr std::size_t limit = 200;
  constexpr std::string_view and_more = "The ranks had more notes than a merged profile keeps.";
  unite_texts(into, from);
  const auto end = std::remove(into.begin(), into.end(), and_more);
  const bool has_more = end != into.end() || into.size() > limit;
  into.resize(std::min(limit, static_cast<std::size_t>(end - into.begin())));
  if (has_more) into.emplace_back(and_more);
}

/// Devices are told apart by model and not by UUID, or the list would grow with the job.
inline constexpr auto model = [](const Device& device) {
  return std::tie(device.runtime, device.index, device.name, device.architecture, device.units);
};

inline constexpr auto sort_of_activity = [](const Activity& activity) {
  return std::tie(activity.is_transfer, activity.direction);
};

inline void combine(Device& into, Device& from) {
  combine_fields(into, from);
  keep_if_same(into.uuid, from.uuid);
  keep_if_same(into.clock_hertz, from.clock_hertz);
  keep_if_same(into.nominal_bytes_per_second, from.nominal_bytes_per_second);
  unite(into.activity, from.activity, sort_of_activity, combine_fields);
}

inline constexpr auto space_name = [](const MemorySpace& space) { return std::tie(space.name); };

inline bool is_larger(const Allocations& a, const Allocations& b) noexcept {
  return std::tie(b.bytes, a.label, a.count) < std::tie(a.bytes, b.label, b.count);
}

/// Equal peaks are told apart by their content, so that the order of merging does not choose.
inline bool has_lower_peak(const MemorySpace& a, const MemorySpace& b) noexcept {
  constexpr auto peak = [](const MemorySpace& space) {
    return std::tie(space.peak_bytes, space.peak_region);
  };
  if (peak(a) != peak(b)) return peak(a) < peak(b);
  return std::lexicographical_compare(b.at_peak.begin(), b.at_peak.end(), a.at_peak.begin(),
                                      a.at_peak.end(), &is_larger);
}

/// The ranks' peaks need not coincide, so the peak is the highest rank's and not a sum.
inline void combine(MemorySpace& into, MemorySpace& from) {
  if (has_lower_peak(into, from)) std::swap(into, from);
  combine_fields(into, from);
  constexpr auto label = [](const Allocations& allocations) { return std::tie(allocations.label); };
  sort_by(into.not_freed, label);
  sort_by(from.not_freed, label);
  unite(into.not_freed, from.not_freed, label, combine_fields);
  std::sort(into.not_freed.begin(), into.not_freed.end(), &is_larger);
}

inline bool is_blank(const Profile& profile) noexcept {
  return profile.merged_ranks == 0 && profile.elapsed == Duration{} && profile.regions.empty() &&
         profile.metadata.empty() && profile.notes.empty();
}

inline RankSpread spread_of_run(std::optional<Duration> time, std::optional<std::uint64_t> rank) {
  RankSpread spread;
  spread.total = time.value_or(Duration());
  if (!time) return spread;
  spread.ranks = 1;
  spread.slowest = rank;
  spread.min = spread.mean = spread.max = *time;
  return spread;
}

inline Duration time_outside_mpi(const Profile& profile) {
  Duration time = profile.elapsed;
  for (const Region& region : profile.regions) {
    const bool is_nested = region.parent && profile.regions[*region.parent].kind == Kind::mpi;
    if (region.kind == Kind::mpi && !is_nested) time -= std::min(time, host_time(region));
  }
  return time;
}

/// A profile that version 0.2 merged has no spreads of the run, and then neither has the result.
inline void combine_run(Profile& into, Profile& from) {
  if (std::tie(into.elapsed, into.outside) < std::tie(from.elapsed, from.outside)) {
    into.elapsed = from.elapsed;
    into.outside = from.outside;
  }
  for (const auto member :
       {&Profile::elapsed_per_rank, &Profile::outside_per_rank, &Profile::working_per_rank}) {
    std::optional<RankSpread>& own = into.*member;
    std::optional<RankSpread>& other = from.*member;
    if (!own || !other) {
      own.reset();
      continue;
    }
    Duration total = own->total.value_or(Duration());
    add(total, other->total.value_or(Duration()));
    combine(*own, *other, total);
  }
  if (into.outside_per_rank && into.outside_per_rank->ranks > 0)
    into.outside = into.outside_per_rank->mean;
}

/// Gives a process's own profile the form of a merged one.
inline void prepare(Profile& profile) {
  const std::optional<std::uint64_t> rank = metadata_count(profile, "rank");
  for (std::size_t id = 0; id < profile.regions.size(); ++id) {
    if (!profile.regions[id].per_rank) prepare(profile.regions[id], rank, id);
  }
  if (profile.merged_ranks > 0) return;
  profile.merged_ranks = 1;
  const bool was_recorded = profile.elapsed > Duration();
  const auto if_recorded = [was_recorded](Duration time) {
    return was_recorded ? std::optional(time) : std::nullopt;
  };
  profile.elapsed_per_rank = spread_of_run(if_recorded(profile.elapsed), rank);
  profile.outside_per_rank = spread_of_run(profile.outside, rank);
  profile.working_per_rank = spread_of_run(if_recorded(time_outside_mpi(profile)), rank);
  profile.timeline.reset();  // A merged timeline would grow with the job.
  sort_by(profile.metadata, key);
  sort_by(profile.memory, space_name);
  sort_by(profile.devices, model);
  for (Device& device : profile.devices) sort_by(device.activity, sort_of_activity);
}

inline void note_limits(const std::vector<Region>& regions, std::vector<std::string>& notes) {
  for (const Region& region : regions) {
    if (region.host.total == Duration::max()) {
      notes.emplace_back(
          "Some totals stop at 292 years, the most that a profile holds. Their means and "
          "deviations are wrong; their minima and maxima are right.");
    }
    if (region.gpu && region.gpu->launches.size() >= max_launches) {
      notes.push_back(concatenate("A merged kernel lists only its ", max_launches,
                                  " largest launch configurations."));
    }
  }
}

}  // namespace detail::merging

/// The profile of the ranks of both; either may be merged already, and `Profile{}` stands for none.
/// Neither order nor grouping changes the result, apart from the rounding of `flops`. Its size
/// follows the number of distinct regions, not of ranks. Move the arguments in to spare copies.
///
/// Calls, totals and amounts are sums, and wall time is the slowest rank's. A rank's number is its
/// metadatum `rank`. Parents must come before their children, as they do in any snapshot.
[[nodiscard]] inline Profile merge(Profile a, Profile b) {
  using namespace detail::merging;
  if (is_blank(a)) std::swap(a, b);
  if (is_blank(a)) return a;
  prepare(a);
  if (is_blank(b)) return a;
  prepare(b);

  combine_fields(a, b);
  combine_run(a, b);
  combine_metadata(a, b);
  combine_extras(a, b);
  combine(a.regions, b.regions);
  const auto combine_both = [](auto& into, auto& from) { combine(into, from); };
  unite(a.devices, b.devices, model, combine_both);
  unite(a.memory, b.memory, space_name, combine_both);
  unite_texts(a.estimated_counters, b.estimated_counters);
  unite_texts(a.unattributed, b.unattributed);
  note_limits(a.regions, b.notes);
  combine_notes(a.notes, b.notes);
  return a;
}

PERFSCOPE_END_NAMESPACE

#include <perfscope/detail/base/restore_macros.inc>

#endif
