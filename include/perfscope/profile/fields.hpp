// Every field of a Profile under its JSON key: the one list that writers and readers all walk.
// `Fields<T>::each(object, visit)` calls `visit(key, member)` or `visit(key, member, presence)`.
// A new field also needs its rule in analysis/merge/.

#ifndef PERFSCOPE_PROFILE_FIELDS_HPP
#define PERFSCOPE_PROFILE_FIELDS_HPP

#include <cstdint>
#include <perfscope/profile/profile.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

enum class Presence : std::uint8_t {
  always,
  if_set,  ///< Left out while it is empty, zero or false.
  unknown  ///< Its value means nothing, and is written as null.
};

template <class T>
struct Fields;

template <>
struct Fields<Times> {
  template <class T, class Visit>
  static void each(T& times, Visit& visit) {
    const Presence per_call = times.calls > 0 ? Presence::always : Presence::unknown;
    visit("calls", times.calls);
    visit("total_ns", times.total);
    visit("self_ns", times.self);
    visit("first_ns", times.first, per_call);
    visit("min_ns", times.min, per_call);
    visit("max_ns", times.max, per_call);
    visit("stddev_ns", times.stddev, per_call);
    visit("squares_high", times.squares_high, Presence::if_set);
    visit("squares_low", times.squares_low, Presence::if_set);
    visit("margin_ns", times.margin, Presence::if_set);
    visit("wall_ns", times.wall);
    visit("wall_is_estimate", times.wall_is_estimate, Presence::if_set);
    visit("p50_ns", times.p50);
    visit("p90_ns", times.p90);
    visit("p99_ns", times.p99);
    visit("histogram", times.histogram);
  }
};

template <>
struct Fields<Spread> {
  template <class T, class Visit>
  static void each(T& spread, Visit& visit) {
    visit("min_ns", spread.min);
    visit("mean_ns", spread.mean);
    visit("max_ns", spread.max);
  }
};

template <>
struct Fields<RankSpread> {
  template <class T, class Visit>
  static void each(T& spread, Visit& visit) {
    const Presence if_called = spread.ranks > 0 ? Presence::always : Presence::unknown;
    visit("ranks", spread.ranks);
    visit("min_ns", spread.min, if_called);
    visit("mean_ns", spread.mean, if_called);
    visit("max_ns", spread.max, if_called);
    visit("slowest_rank", spread.slowest);
    visit("min_self_ns", spread.min_self, if_called);
    visit("max_self_ns", spread.max_self, if_called);
    visit("slowest_rank_in_self", spread.slowest_in_self);
    visit("min_calls", spread.min_calls, if_called);
    visit("max_calls", spread.max_calls, if_called);
    visit("lowest_rank", spread.lowest);
    visit("id_on_lowest_rank", spread.id_on_lowest);
  }
};

template <>
struct Fields<Occupancy> {
  template <class T, class Visit>
  static void each(T& occupancy, Visit& visit) {
    visit("blocks_per_unit", occupancy.blocks_per_unit);
    visit("warps_per_unit", occupancy.warps_per_unit);
    visit("max_warps_per_unit", occupancy.max_warps_per_unit);
    visit("fraction", occupancy.fraction);
    visit("limiter", occupancy.limiter);
    visit("raised_fraction", occupancy.raised_fraction, Presence::if_set);
    visit("raised_at", occupancy.raised_at, Presence::if_set);
    visit("best_block_size", occupancy.best_block_size);
    visit("best_block_fraction", occupancy.best_block_fraction);
  }
};

template <>
struct Fields<Launch> {
  template <class T, class Visit>
  static void each(T& launch, Visit& visit) {
    visit("device", launch.device);
    visit("blocks", launch.blocks);
    visit("threads_per_block", launch.threads_per_block);
    visit("registers_per_thread", launch.registers_per_thread);
    visit("static_shared_bytes", launch.static_shared_bytes);
    visit("dynamic_shared_bytes", launch.dynamic_shared_bytes);
    visit("local_bytes", launch.local_bytes);
    visit("calls", launch.calls);
    visit("time_ns", launch.time);
    visit("occupancy", launch.occupancy);
    visit("waves", launch.waves);
  }
};

template <>
struct Fields<GpuCalls> {
  template <class T, class Visit>
  static void each(T& gpu, Visit& visit) {
    visit("pending", gpu.pending);
    visit("skipped", gpu.skipped);
    visit("dropped", gpu.dropped);
    visit("failed", gpu.failed);
    visit("invalid", gpu.invalid);
    visit("lost", gpu.lost);
    visit("wrappers", gpu.wrappers, Presence::if_set);
    visit("timed_bytes", gpu.timed_bytes, Presence::if_set);
    visit("pinned_bytes", gpu.pinned_bytes, Presence::if_set);
    visit("pageable_bytes", gpu.pageable_bytes, Presence::if_set);
    visit("load_ns", gpu.load);
    visit("near_floor", gpu.near_floor, Presence::if_set);
    visit("launches", gpu.launches, Presence::if_set);
  }
};

template <>
struct Fields<Team> {
  template <class T, class Visit>
  static void each(T& team, Visit& visit) {
    visit("threads", team.threads);
    visit("busy_ns", team.busy);
    visit("waiting_ns", team.waiting);
    visit("imbalance_ns", team.imbalance);
    visit("least_busy_ns", team.least_busy);
    visit("most_busy_ns", team.most_busy);
  }
};

template <>
struct Fields<SystemUse> {
  template <class T, class Visit>
  static void each(T& use, Visit& visit) {
    visit("calls", use.calls);
    visit("time_ns", use.time);
    visit("user_time_ns", use.user_time);
    visit("system_time_ns", use.system_time);
    visit("minor_faults", use.minor_faults);
    visit("major_faults", use.major_faults);
    visit("voluntary_switches", use.voluntary_switches);
    visit("involuntary_switches", use.involuntary_switches);
    visit("peak_growth_bytes", use.peak_growth_bytes);
  }
};

template <>
struct Fields<Trend> {
  template <class T, class Visit>
  static void each(T& trend, Visit& visit) {
    visit("steps_per_point", trend.steps_per_point);
    visit("points_ns", trend.points);
  }
};

template <>
struct Fields<Waste> {
  template <class T, class Visit>
  static void each(T& waste, Visit& visit) {
    visit("inspected_bytes", waste.inspected_bytes);
    visit("resent_bytes", waste.resent_bytes);
    visit("duplicate_bytes", waste.duplicate_bytes);
    visit("returned_bytes", waste.returned_bytes);
    visit("constant_bytes", waste.constant_bytes);
    visit("time_ns", waste.time);
  }
};

template <>
struct Fields<Region> {
  template <class T, class Visit>
  static void each(T& region, Visit& visit) {
    const bool for_device = region.kind == Kind::kernel || region.kind == Kind::transfer;
    visit("id", region.id);
    visit("parent", region.parent);
    visit("name", region.name);
    visit("kind", region.kind);
    visit("direction", region.direction, Presence::if_set);
    visit("iteration", region.iteration, Presence::if_set);
    visit("tags", region.tags, Presence::if_set);
    visit("calls", region.calls);
    visit("open_calls", region.open_calls, Presence::if_set);
    visit("threads", region.threads);
    visit("host", region.host);
    visit("per_thread", region.per_thread, Presence::if_set);
    visit("per_rank", region.per_rank, Presence::if_set);
    visit("device", region.device, for_device ? Presence::always : Presence::if_set);
    visit("device_per_rank", region.device_per_rank, Presence::if_set);
    visit("gpu", region.gpu, Presence::if_set);
    visit("occupancy", region.occupancy,
          region.kind == Kind::kernel ? Presence::always : Presence::if_set);
    visit("team", region.team, Presence::if_set);
    visit("system", region.system, Presence::if_set);
    visit("trend", region.trend, Presence::if_set);
    visit("waste", region.waste, Presence::if_set);
    visit("flops", region.flops, Presence::if_set);
    visit("bytes", region.bytes,
          region.kind == Kind::transfer ? Presence::always : Presence::if_set);
    visit("items", region.items, Presence::if_set);
    visit("bytes_sent", region.bytes_sent, Presence::if_set);
    visit("bytes_received", region.bytes_received, Presence::if_set);
    visit("counters", region.counters, Presence::if_set);
    visit("self_counters", region.self_counters, Presence::if_set);
  }
};

template <>
struct Fields<Activity> {
  template <class T, class Visit>
  static void each(T& activity, Visit& visit) {
    visit("is_transfer", activity.is_transfer);
    visit("direction", activity.direction, Presence::if_set);
    visit("calls", activity.calls);
    visit("bytes", activity.bytes, Presence::if_set);
    visit("time_ns", activity.time);
  }
};

template <>
struct Fields<Device> {
  template <class T, class Visit>
  static void each(T& device, Visit& visit) {
    visit("runtime", device.runtime);
    visit("index", device.index);
    visit("name", device.name);
    visit("uuid", device.uuid);
    visit("architecture", device.architecture);
    visit("units", device.units);
    visit("clock_hertz", device.clock_hertz);
    visit("nominal_bytes_per_second", device.nominal_bytes_per_second);
    visit("floor_ns", device.floor);
    visit("activity", device.activity);
    visit("span_ns", device.span);
    visit("busy_ns", device.busy);
    visit("busy_with_kernels_ns", device.busy_with_kernels);
    visit("busy_with_transfers_ns", device.busy_with_transfers);
    visit("busy_is_estimate", device.busy_is_estimate, Presence::if_set);
  }
};

template <>
struct Fields<Allocations> {
  template <class T, class Visit>
  static void each(T& allocations, Visit& visit) {
    visit("label", allocations.label);
    visit("count", allocations.count);
    visit("bytes", allocations.bytes);
  }
};

template <>
struct Fields<MemorySpace> {
  template <class T, class Visit>
  static void each(T& space, Visit& visit) {
    visit("name", space.name);
    visit("allocations", space.allocations);
    visit("allocated_bytes", space.allocated_bytes);
    visit("peak_bytes", space.peak_bytes);
    visit("peak_region", space.peak_region);
    visit("at_peak", space.at_peak);
    visit("not_freed", space.not_freed);
  }
};

template <>
struct Fields<Profile> {
  template <class T, class Visit>
  static void each(T& profile, Visit& visit) {
    visit("elapsed_ns", profile.elapsed);
    visit("outside_ns", profile.outside);
    visit("peak_memory_bytes", profile.peak_memory_bytes, Presence::if_set);
    visit("preempted_share", profile.preempted_share, Presence::if_set);
    visit("scope_cost_ns", profile.scope_cost, Presence::if_set);
    visit("unoptimised_files", profile.unoptimised_files, Presence::if_set);
    visit("metadata", profile.metadata);
    visit("merged_ranks", profile.merged_ranks, Presence::if_set);
    visit("metadata_min", profile.metadata_min, Presence::if_set);
    visit("metadata_max", profile.metadata_max, Presence::if_set);
    visit("regions", profile.regions);
    visit("devices", profile.devices, Presence::if_set);
    visit("memory", profile.memory, Presence::if_set);
    visit("estimated_counters", profile.estimated_counters, Presence::if_set);
    visit("notes", profile.notes);
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
