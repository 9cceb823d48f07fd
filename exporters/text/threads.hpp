// How regions were shared among threads.

#ifndef PERFSCOPE_EXPORTERS_TEXT_THREADS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_THREADS_HPP

#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline void busy_threads(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (times.wall && times.wall->count() > 0)
    out << Fixed{seconds(times.total) / seconds(*times.wall), 1};
}

template <Duration Spread::*Member>
void per_thread(Text& out, const Row& row, const Profile&) {
  if (row.region->per_thread) write_duration(out, *row.region->per_thread.*Member);
}

inline constexpr Column threads[] = {
    {"threads", &count<&Region::threads>},
    {"min", &per_thread<&Spread::min>},
    {"mean", &per_thread<&Spread::mean>},
    {"max", &per_thread<&Spread::max>},
    {"at once", &busy_threads},
    {"thread sum", &across_calls<&Times::total>},
};

}  // namespace column

inline void write_threads(Page& page) {
  page.write_topic("time per thread", column::threads,
                   [](const Region& region) { return region.per_thread.has_value(); });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
