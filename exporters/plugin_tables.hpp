// The rows of the tables on what only plugins record. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_PLUGIN_TABLES_HPP
#define PERFSCOPE_EXPORTERS_PLUGIN_TABLES_HPP

#include <perfscope/analysis/messages.hpp>
#include <perfscope/profile/extras.hpp>
#include <perfscope/profile/subtree_totals.hpp>
#include <perfscope/profile/units.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

inline constexpr const char* team_title = "OpenMP teams";

inline void add_team_cells(Row& row, const Region& region) {
  if (!region.team) return;
  const Team& team = *region.team;
  row.add("threads", team.threads, Unit::number);
  row.add_total("busy", team.busy, mark::summed);
  row.add_total("waiting", team.waiting, mark::summed);
  row.add_total("imbalance", team.imbalance);
  row.add_time("least", team.least_busy);
  row.add_time("most", team.most_busy);
}

inline constexpr const char* efficiency_title = "efficiency";

inline void add_efficiency_cells(Row& row, const Region& region) {
  const std::optional<Useful>& useful = extras(region).useful;
  if (!useful || useful->threads < 2) return;
  const Efficiency efficiency(*useful);
  row.add("parallel", efficiency.parallel, Unit::fraction);
  row.add("balance", efficiency.load_balance, Unit::fraction);
  row.add("communication", efficiency.communication, Unit::fraction);
  row.add("serial", efficiency.serial_share, Unit::fraction);
}

/// The least size that half of the messages are below twice of.
inline Quantity typical_size(const Region& region) {
  const std::optional<Messages>& messages = extras(region).messages;
  if (!messages) return {};
  double left = 0;
  for (const MessagesOfSize& size : messages->sizes) left += static_cast<double>(size.messages) / 2;
  for (const MessagesOfSize& size : messages->sizes) {
    if ((left -= static_cast<double>(size.messages)) <= 0) return size.bytes;
  }
  return {};
}

inline constexpr const char* mpi_title = "time in MPI";

inline void add_mpi_cells(Row& row, const Profile& profile, const Region& region,
                          const SubtreeTotals& subtree) {
  if (!subtree.mpi) return;
  row.add("share", only_if(region.kind != Kind::mpi, share_of(subtree.mpi, subtree.host)),
          Unit::fraction);
  row.add_total("time", subtree.mpi, region.per_thread ? mark::summed : mark::none);
  row.add_total("late", analysis::late_time(profile, region), mark::estimated);
  row.add("sent", region.bytes_sent, Unit::bytes);
  row.add("received", region.bytes_received, Unit::bytes);
  row.add("size", typical_size(region), Unit::bytes, mark::estimated);
}

inline void add_cells(Row& row, const CallSite& site) {
  row.add_total("time", site.time);
  row.add("calls", site.calls, Unit::count);
  row.add("sent", unless_zero(site.bytes_sent), Unit::bytes);
}

inline void add_cells(Row& row, const std::optional<HeapUse>& use) {
  if (!use || use->allocations + use->peak_bytes == 0) return;
  row.add("allocations", use->allocations, Unit::count);
  row.add("bytes", use->bytes, Unit::bytes);
  row.add("peak", use->peak_bytes, Unit::bytes);
  row.add("own at the peak", unless_zero(use->at_peak_bytes), Unit::bytes);
}

inline constexpr const char* idle_title = "GPU idle";

inline void add_cells(Row& row, const std::optional<GpuIdle>& idle) {
  if (!idle) return;
  row.add_total("time", idle->time);
  row.add_total("self", unless_zero(idle->self));
  row.add_total("queued", unless_zero(idle->queued));
}

inline void add_cells(Row& row, const std::optional<IoUse>& use) {
  if (!use) return;
  row.add_total("time", use->time);
  row.add("read", unless_zero(use->read_bytes), Unit::bytes);
  row.add("reads", unless_zero(use->reads), Unit::count);
  row.add("written", unless_zero(use->written_bytes), Unit::bytes);
  row.add("writes", unless_zero(use->writes), Unit::count);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
