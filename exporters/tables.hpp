// The rows of the tables that draw on several parts of a region. Each function adds no cell for a
// region that its table does not apply to.

#ifndef PERFSCOPE_EXPORTERS_TABLES_HPP
#define PERFSCOPE_EXPORTERS_TABLES_HPP

#include <cstdint>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/subtree_totals.hpp>
#include <perfscope/profile/units.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr const char* outside_label = "(outside any region)";

inline Marks estimated_if(bool condition) noexcept {
  return condition ? mark::estimated : mark::none;
}

/// Whether measuring took so much of the run that a reader must be told.
inline bool has_much_overhead(const Profile& profile) noexcept {
  return share_of(profile.overhead, profile.elapsed).value > 0.02;
}

inline std::string overhead_sentence(const Profile& profile) {
  return concatenate("Measuring took about ",
                     spelt(share_of(profile.overhead, profile.elapsed), Unit::fraction),
                     " of the run, and the times include that overhead.");
}

inline void add_tree_cells(Row& row, const Region& region, const SubtreeTotals& subtree,
                           bool has_children, const Profile& profile) {
  const Times& host = region.host;
  // The statistics of one call would only repeat its time.
  const bool repeats = region.calls > 1 && !is_uncounted(host);
  const Quantity wall = only_if(host.wall.has_value(), mean_host_time(region, profile));
  const Marks over_threads = region.per_thread ? mark::summed : mark::none;
  row.add_time(profile.merged_ranks > 1 ? "mean wall" : "wall", wall,
               estimated_if(host.wall_is_estimate));
  row.add("sampled", share_of(host.margin, host.total), Unit::fraction, mark::plus_minus);
  row.add("share", share_of(wall, profile.elapsed), Unit::fraction);
  row.add("calls", unless_zero(region.calls), Unit::count);
  row.add_total("overhead", only_if(has_much_overhead(profile), region.overhead),
                over_threads | mark::estimated);
  row.add_total("kernels", subtree.kernels);
  row.add_total("transfers", subtree.transfers);
  row.add_total("waiting", subtree.waiting);
  row.add_total("self", only_if(has_children && was_run(region), host.self),
                over_threads | estimated_if(subtree.has_estimate));
  row.add_time("first", only_if(repeats, host.first));
  row.add_time("p50", only_if(repeats, host.p50));
  row.add_time("p99", only_if(repeats, host.p99));
  row.add_time("max", only_if(repeats, host.max));
  row.add_time("p90", only_if(repeats, host.p90));
  row.add_time("min", only_if(repeats, host.min));
  row.add_time("stddev", only_if(repeats, host.stddev));
}

inline void add_waste_cells(Row& row, const Region& region) {
  if (region.waste) add_cells(row, *region.waste);
}

/// The spread of device time for GPU work, and else of host time. Null unless some rank called the
/// region.
inline const RankSpread* rank_spread(const Region& region) noexcept {
  if (region.device_per_rank && region.device_per_rank->ranks > 0) return &*region.device_per_rank;
  return region.per_rank && region.per_rank->ranks > 0 ? &*region.per_rank : nullptr;
}

inline void add_cells(Row& row, const RankSpread& spread) {
  if (spread.ranks == 0) return;
  row.add_time("min", spread.min);
  row.add_time("mean", spread.mean);
  row.add_time("max", spread.max);
  row.add("slowest", spread.slowest, Unit::number);
  row.add("ranks", spread.ranks, Unit::number);
}

inline void add_thread_cells(Row& row, const Region& region) {
  if (!region.per_thread) return;
  const Spread& spread = *region.per_thread;
  const Quantity at_once = share_of(region.host.total, region.host.wall);
  row.add("threads", only_if(region.calls > 0, region.threads), Unit::count);
  row.add_time("min", spread.min);
  row.add_time("mean", spread.mean);
  row.add_time("max", spread.max);
  row.add_text("at once", at_once.known ? concatenate(Fixed{at_once.value, 1}) : "");
  row.add_total("thread sum", only_if(region.calls > 1, region.host.total));
}

inline void add_work_cells(Row& row, const Region& region) {
  if (region.kind == Kind::transfer || !(region.flops || region.bytes || region.items)) return;
  row.add("flop rate", per_second(region.flops, region), Unit::flops_per_second);
  row.add("bandwidth", per_second(region.bytes, region), Unit::bytes_per_second);
  row.add("item rate", per_second(region.items, region), Unit::per_second);
  row.add("flops", region.flops, Unit::flops);
  row.add("bytes", region.bytes, Unit::bytes);
  row.add("items", only_if(region.calls > 0, region.items), Unit::count);
}

/// A region's times on a GPU, as the tables of kernels and of transfers both show them.
struct DeviceCells {
  explicit DeviceCells(const Region& region) noexcept {
    const std::uint64_t timed = region.device ? region.device->calls : 0;
    if (region.gpu) {
      enqueue = region.host.total;
      untimed = only_if(timed < region.calls, region.calls - timed);
      if (region.gpu->near_floor) marks = mark::upper_bound;
    }
    if (!region.device) return;
    const Times& times = *region.device;
    total = times.total;
    if (times.margin) marks |= mark::estimated;
    if (timed < 2) return;
    first = times.first;
    p50 = times.p50;
    p99 = times.p99;
    max = times.max;
  }

  Quantity total, enqueue, untimed, first, p50, p99, max;
  Marks marks = mark::none;  ///< Of `total`.
};

inline void add_kernel_cells(Row& row, const Region& region) {
  if (region.kind != Kind::kernel || !region.gpu) return;
  const DeviceCells device(region);
  row.add_total("device", device.total, device.marks);
  row.add_total("enqueue", device.enqueue);
  row.add("untimed", device.untimed, Unit::count);
  row.add_time("first", device.first);
  row.add_time("p50", device.p50);
  row.add_time("p99", device.p99);
  row.add_time("max", device.max);
}

inline void add_transfer_cells(Row& row, const Region& region) {
  if (region.kind != Kind::transfer || region.bytes == 0U) return;
  Text route;
  if (!region.tag("from").empty()) {
    route << printable(region.tag("from")) << " to " << printable(region.tag("to"));
  } else if (region.direction) {
    route << in_words(*region.direction);
  }
  const bool pinned = region.gpu && region.gpu->pinned_bytes > 0;
  const bool pageable = region.gpu && region.gpu->pageable_bytes > 0;
  const DeviceCells device(region);
  row.add_text("direction", route.view());
  row.add("bytes", region.bytes, Unit::bytes);
  row.add("bandwidth", per_second(region.bytes, region), Unit::bytes_per_second);
  row.add_text("memory", pinned && pageable ? "mixed"
                         : pinned           ? "pinned"
                         : pageable         ? "pageable"
                                            : "");
  row.add("untimed", device.untimed, Unit::count);
  row.add_total("device", device.total, device.marks);
  row.add_total("enqueue", device.enqueue);
  row.add_time("first", device.first);
  row.add_time("p50", device.p50);
}

inline void add_cells(Row& row, const Launch& launch) {
  row.add("occupancy", launch.occupancy ? launch.occupancy->fraction : Quantity(), Unit::fraction);
  row.add_text("limiter", launch.occupancy ? in_words(launch.occupancy->limiter) : "");
  row.add("waves", launch.waves, Unit::ratio);
  row.add_text("grid", (Text() << launch.blocks << 'x' << launch.threads_per_block).view());
  row.add("regs", launch.registers_per_thread, Unit::number);
  row.add("local", unless_zero(launch.local_bytes), Unit::bytes);
  row.add("shared", unless_zero(launch.static_shared_bytes + launch.dynamic_shared_bytes),
          Unit::bytes);
  row.add("calls", launch.calls, Unit::number);
}

inline void add_cells(Row& row, const Activity& activity, Duration span, Marks marks) {
  const Quantity bytes = unless_zero(activity.bytes);
  row.add_total("time", activity.time, marks);
  row.add("of span", share_of(activity.time, span), Unit::fraction);
  row.add("calls", unless_zero(activity.calls), Unit::count);
  row.add("bytes", bytes, Unit::bytes);
  row.add("bandwidth", quotient(bytes, in_seconds(activity.time)), Unit::bytes_per_second);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
