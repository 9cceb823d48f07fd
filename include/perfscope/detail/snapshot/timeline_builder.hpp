#ifndef PERFSCOPE_DETAIL_SNAPSHOT_TIMELINE_BUILDER_HPP
#define PERFSCOPE_DETAIL_SNAPSHOT_TIMELINE_BUILDER_HPP

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/record/log_reader.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/profile/profile.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Gathers the single calls that a snapshot comes across.
class TimelineBuilder {
 public:
  void add(std::uint32_t thread, std::uint32_t region, const LogCopy& copy, Tick now) {
    const std::size_t before = calls_.size();
    for (const KeptLog* log = copy.kept; log != nullptr; log = log->older) {
      for (std::size_t i = 0; i < CallLog::usual_log_size; i += 2) {
        calls_.push_back({region, thread, {log->ticks[i], log->ticks[i + 1]}});
      }
    }
    for (const Interval& call : copy.logged) calls_.push_back({region, thread, call});
    if (copy.open_since) calls_.push_back({region, thread, {*copy.open_since, now}});
    dropped_ += copy.calls() - (calls_.size() - before);
  }

  /// `places` has each region's id plus one. A thread's track is its number.
  void fill(Profile& profile, const Registry& registry, const Array<std::uint32_t>& places,
            TickRate in_nanoseconds) {
    Timeline& timeline = profile.timeline.emplace();
    const Tick start = registry.epoch_start.load();
    timeline.origin = Duration(nanoseconds_on(CLOCK_REALTIME)) -
                      in_nanoseconds(Interval{start, registry.timebase.now()}.length());
    timeline.dropped = dropped_;
    for (std::uint32_t i = 0; i < registry.thread_states.load(); ++i)
      timeline.tracks.push_back(concatenate("thread ", i));

    Array<std::uint32_t> section_tracks(
        profile.regions.size());  // They overlap, so each has its own.
    timeline.calls = std::vector<TracedCall>(calls_.size());
    TracedCall* next = timeline.calls.data();
    for (const Call& call : calls_) {
      const Region& region = profile.regions[places[call.region] - 1];
      std::uint32_t& own_track = section_tracks[region.id];
      if (region.kind == Kind::section && own_track == 0) {
        own_track = static_cast<std::uint32_t>(timeline.tracks.size());
        timeline.tracks.push_back(concatenate("section ", region.name));
      }
      const Tick begin = Interval{start, call.ticks.begin}.length();
      *next++ = {static_cast<std::uint32_t>(region.id), own_track != 0 ? own_track : call.thread,
                 in_nanoseconds(begin), in_nanoseconds(begin + call.ticks.length())};
    }
  }

 private:
  struct Call {
    std::uint32_t region, thread;
    Interval ticks;
  };

  Array<Call> calls_;
  std::uint64_t dropped_ = 0;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
