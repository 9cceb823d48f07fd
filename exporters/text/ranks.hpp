// How regions were shared among ranks, and their time in MPI.

#ifndef PERFSCOPE_EXPORTERS_TEXT_RANKS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_RANKS_HPP

#include <optional>
#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

/// For GPU work, that of the device's time. Null unless some rank called the region.
inline const RankSpread* rank_spread(const Region& region) noexcept {
  if (region.device_per_rank && region.device_per_rank->ranks > 0) return &*region.device_per_rank;
  return region.per_rank && region.per_rank->ranks > 0 ? &*region.per_rank : nullptr;
}

namespace column {

template <Duration Spread::*Member>
void per_rank(Text& out, const Row& row, const Profile&) {
  write_duration(out, rank_spread(*row.region)->*Member);
}

template <auto Member>
void rank_number(Text& out, const Row& row, const Profile&) {
  const std::optional<std::uint64_t> number = rank_spread(*row.region)->*Member;
  if (number) out << *number;
}

inline void mpi_share(Text& out, const Row& row, const Profile&) {
  const double all = seconds(row.beneath->host.value_or(Duration{}));
  if (row.region->kind != Kind::mpi && all > 0)
    write_percent(out, seconds(row.beneath->mpi.value_or(Duration{})) / all);
}

inline void mpi_time(Text& out, const Row& row, const Profile&) {
  if (row.region->threads > 1) out << sum_mark;
  write_duration(out, row.beneath->mpi.value_or(Duration{}));
}

inline constexpr Column ranks[] = {
    {"min", &per_rank<&Spread::min>},
    {"mean", &per_rank<&Spread::mean>},
    {"max", &per_rank<&Spread::max>},
    {"slowest", &rank_number<&RankSpread::slowest>},
    {"ranks", &rank_number<&RankSpread::ranks>},
};

inline constexpr Column mpi[] = {
    {"share", &mpi_share},
    {"time", &mpi_time},
    {"sent", &amount<&Region::bytes_sent, byte_unit>},
    {"received", &amount<&Region::bytes_received, byte_unit>},
};

}  // namespace column

/// Names the rank that is furthest above the mean in a region's self time, if that matters. Time in
/// MPI and other waiting is left out, as there the ranks that are ahead look slow.
inline void point_at_slow_rank(Page& page) {
  Text sentence;
  Duration furthest = page.profile.elapsed / 50;
  for (const Region& region : page.profile.regions) {
    const RankSpread* const spread = rank_spread(region);
    if (spread == nullptr || !spread->slowest_in_self) continue;
    if (region.kind == Kind::mpi || region.kind == Kind::wait) continue;
    const bool on_device = region.device && region.device->calls > 0;
    const Duration self = on_device ? region.device->self : region.host.self;
    const Duration mean = self / static_cast<Duration::rep>(spread->ranks);
    const Duration behind = spread->max_self - mean;
    if (behind <= furthest || behind < mean / 10) continue;
    furthest = behind;
    sentence.clear();
    sentence << "Rank " << *spread->slowest_in_self << " is furthest behind, in "
             << page.label(region);
    write_duration(sentence << ": ", spread->max_self);
    write_duration(sentence << " of self time against a mean of ", mean);
  }
  if (sentence.view().empty()) return;
  page.out << '\n';
  page.write_wrapped(0, (sentence << '.').view());
}

inline void write_ranks(Page& page) {
  if (page.profile.merged_ranks > 1) {
    page.write_topic("time per rank", column::ranks,
                     [](const Region& region) { return rank_spread(region) != nullptr; });
    point_at_slow_rank(page);
  }
  Table table = Page::start_table("time in MPI", column::mpi);
  for (const Row& row : page.rows) {
    if (row.region != nullptr && row.beneath->mpi)
      page.add_row(table, page.label(*row.region), row, column::mpi);
  }
  page.write(table);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
