// Kernels and transfers, by their time on the device.

#ifndef PERFSCOPE_EXPORTERS_TEXT_GPU_HPP
#define PERFSCOPE_EXPORTERS_TEXT_GPU_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline void on_device(Text& out, const Row& row, const Profile&) {
  if (!row.region->device) return;
  if (row.region->gpu && row.region->gpu->near_floor) out << floor_mark;
  if (row.region->device->margin) out << estimate_mark;
  write_duration(out, row.region->device->total);
}

template <auto Member>
void across_timed_calls(Text& out, const Row& row, const Profile&) {
  if (!row.region->device || row.region->device->calls < 2) return;
  const std::optional<Duration> time = *row.region->device.*Member;
  if (time) write_duration(out, *time);
}

inline void enqueue(Text& out, const Row& row, const Profile&) {
  if (row.region->gpu) write_duration(out, row.region->host.total);
}

inline void untimed(Text& out, const Row& row, const Profile&) {
  const Region& region = *row.region;
  const std::uint64_t timed = region.device ? region.device->calls : 0;
  if (region.gpu && timed < region.calls) write_count(out, region.calls - timed);
}

inline void route(Text& out, const Row& row, const Profile&) {
  const Region& region = *row.region;
  if (!region.tag("from").empty()) {
    out << printable(region.tag("from")) << " to " << printable(region.tag("to"));
  } else if (region.direction) {
    out << in_words(*region.direction);
  }
}

inline void host_memory(Text& out, const Row& row, const Profile&) {
  if (!row.region->gpu) return;
  const bool pinned = row.region->gpu->pinned_bytes > 0;
  const bool pageable = row.region->gpu->pageable_bytes > 0;
  out << (pinned && pageable ? "mixed" : pinned ? "pinned" : pageable ? "pageable" : "");
}

inline constexpr Column kernels[] = {
    {"device", &on_device},
    {"enqueue", &enqueue},
    {"untimed", &untimed},
    {"first", &across_timed_calls<&Times::first>},
    {"p50", &across_timed_calls<&Times::p50>},
    {"p99", &across_timed_calls<&Times::p99>},
    {"max", &across_timed_calls<&Times::max>},
};

inline constexpr Column transfers[] = {
    {"direction", &route},
    {"bytes", &amount<&Region::bytes, byte_unit>},
    {"bandwidth", &rate<&Region::bytes, byte_unit>},
    {"memory", &host_memory},
    {"untimed", &untimed},
    {"device", &on_device},
    {"enqueue", &enqueue},
    {"first", &across_timed_calls<&Times::first>},
    {"p50", &across_timed_calls<&Times::p50>},
};

}  // namespace column

inline void write_kernels(Page& page) {
  page.write_topic("kernels", column::kernels,
                   [](const Region& region) { return region.kind == Kind::kernel && region.gpu; });
}

inline void write_transfers(Page& page) {
  page.write_topic("transfers", column::transfers,
                   [](const Region& region) { return region.kind == Kind::transfer; });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
