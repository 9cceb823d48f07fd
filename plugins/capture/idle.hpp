// What the host was doing while the GPU was idle.

#ifndef PERFSCOPE_PLUGINS_CAPTURE_IDLE_HPP
#define PERFSCOPE_PLUGINS_CAPTURE_IDLE_HPP

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "calls.hpp"
#include "common/sightings.hpp"

namespace perfscope::capture {

/// A gap in the GPU's work goes to the thread that ends it. That thread's calls of the runtime are
/// known exactly. The time between them is shared among the regions in which it was seen then.
class IdleTime {
 public:
  /// Gaps must come in order. Returns the part that followed the launch.
  std::int64_t add_gap(Span gap, HostCalls& calls, HostCalls::Index launch) {
    const Lock lock(calls.mutex);
    if (!calls.holds(launch)) return gap.length();
    const HostCall& launcher = calls.at(launch);
    const std::int64_t launched =
        launcher.span.length() > 0 ? std::clamp(launcher.span.end, gap.begin, gap.end) : gap.end;
    find_time_between_calls({gap.begin, launched}, calls, launch);
    sightings.take_before(static_cast<std::uint64_t>(launched), [&](const plugin::Sighting& each) {
      const auto time = static_cast<std::int64_t>(each.time);
      if (each.thread != launcher.thread ||
          std::none_of(between_.begin(), between_.end(),
                       [time](Span span) { return span.begin <= time && time < span.end; }))
        return;
      each.idle_sum != nullptr ? * each.idle_sum += each.weight : seen_[each.node] += each.weight;
    });
    return gap.end - launched;
  }

  /// The GPU has been busy or accounted for until `time`.
  void pass(std::int64_t time) {
    sightings.take_before(static_cast<std::uint64_t>(time), [](const plugin::Sighting&) {});
  }

  /// Calls `visit(node, nanoseconds)`, with a null node for outside any region.
  template <class Visit>
  void share_out(const Origin* origins, Visit visit) const {
    double between = 0;
    for (const Origin* each = origins; each != nullptr; each = each->older) {
      visit(each->node, each->idle_during);
      between += to_double(each->idle_before);
      if (seen_.empty()) visit(each->node->parent, each->idle_before);
    }
    double all = 0;
    for (const auto& [node, weight] : seen_) all += to_double(weight);
    for (const auto& [node, weight] : seen_)
      visit(node, static_cast<std::uint64_t>(between * to_double(weight) / all));
  }

  void forget() noexcept { seen_.clear(); }

  plugin::Sightings sightings;

 private:
  /// Goes back through the launching thread's calls, and gives each its part of `rest`.
  void find_time_between_calls(Span rest, HostCalls& calls, HostCalls::Index launch) {
    constexpr HostCalls::Index farthest = 4096;  // Other threads' calls lie among them.
    between_.clear();
    Origin* next = nullptr;
    const auto add_between = [&](std::int64_t since) {
      if (since >= rest.end) return;
      between_.push_back({since, rest.end});
      if (next != nullptr) next->idle_before += static_cast<std::uint64_t>(rest.end - since);
      rest.end = since;
    };
    for (HostCalls::Index index = launch;
         rest.length() > 0 && calls.holds(index) && launch - index < farthest; --index) {
      const HostCall& call = calls.at(index);
      if (call.thread != calls.at(launch).thread || (index != launch && call.span.length() <= 0))
        continue;
      if (index != launch) add_between(std::max(call.span.end, rest.begin));
      const std::int64_t begin = std::clamp(call.span.begin, rest.begin, rest.end);
      next = call.origin;
      if (next != nullptr) next->idle_during += static_cast<std::uint64_t>(rest.end - begin);
      rest.end = begin;
    }
    add_between(rest.begin);
  }

  std::vector<Span> between_;
  std::map<Node*, std::uint64_t> seen_;
};

}  // namespace perfscope::capture

#endif
