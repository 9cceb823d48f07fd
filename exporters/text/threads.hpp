// How regions were shared among threads.

#ifndef PERFSCOPE_EXPORTERS_TEXT_THREADS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_THREADS_HPP

#include <perfscope/profile.hpp>
#include <perfscope/support/macros.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace column {

PERFSCOPE_COLD void busy_threads(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (times.wall && times.wall->count() > 0)
    out << Fixed{seconds(times.total) / seconds(*times.wall), 1};
}

template <Duration Spread::*Member>
PERFSCOPE_COLD void per_thread(Text& out, const Row& row, const Profile&) {
  if (row.region->per_thread) write_duration(out, *row.region->per_thread.*Member);
}

PERFSCOPE_TABLE Column threads[] = {
    {"threads", &count<&Region::threads>},
    {"min", &per_thread<&Spread::min>},
    {"mean", &per_thread<&Spread::mean>},
    {"max", &per_thread<&Spread::max>},
    {"at once", &busy_threads},
    {"thread sum", &across_calls<&Times::total>},
};

}  // namespace column

PERFSCOPE_COLD void write_threads(Page& page) {
  page.write_topic("time per thread", column::threads,
                   [](const Region& region) { return region.per_thread.has_value(); });
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
