// Builds the tree of regions from calls that have only their times.

#ifndef PERFSCOPE_TOOLS_INPUT_RECORDING_CALL_TREE_HPP
#define PERFSCOPE_TOOLS_INPUT_RECORDING_CALL_TREE_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/backends/gpu/activity/describe.hpp>
#include <perfscope/profile/region_time.hpp>
#include <set>
#include <tuple>
#include <vector>

#include "recording.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

inline bool starts_before(Span a, Span b) noexcept {
  return std::tie(a.begin, b.end) < std::tie(b.begin, a.end);
}

/// Joins the spans that overlap.
inline std::vector<Span> union_of(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(), &starts_before);
  std::vector<Span> joined;
  for (const Span span : spans) {
    if (joined.empty() || span.begin > joined.back().end) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

inline Duration length_of(const std::vector<Span>& spans) {
  Duration sum{};
  for (const Span span : spans) add_duration(sum, Duration(span.length()));
  return sum;
}

class CallTree {
 public:
  using Id = std::optional<std::size_t>;  ///< Empty for outside any region.

  /// A time during which one region was a thread's innermost.
  struct Stay {
    Span span;
    std::size_t region;
  };

  /// Parents come before their children, and siblings in order of first call.
  std::vector<Region> regions;
  std::map<std::uint64_t, std::vector<Stay>> stays;  ///< Of each thread, by time.

  std::size_t child(Id parent, const std::string& name, RegionType type) {
    const auto [known, is_new] = ids_.try_emplace({parent, name, type.code()}, regions.size());
    if (!is_new) return known->second;
    Region& region = regions.emplace_back();
    region.id = known->second;
    region.parent = parent;
    region.name = name;
    region.kind = type.kind;
    region.direction = direction_of(type);
    calls_.emplace_back();
    return region.id;
  }

  /// The region that a call is in. Ask in the order of `starts_before`. A thread that works for the
  /// main one, as in a backward pass, goes under the annotation that is open there.
  Id parent_of(const HostCall& call, std::uint64_t main_thread) {
    // Clocks are rounded, so neighbours can overlap a little.
    const std::int64_t middle = call.span.begin + call.span.length() / 2;
    std::vector<Open>& own = open_[call.thread];
    while (!own.empty() && own.back().span.end <= middle) close(call.thread);
    if (!own.empty()) return own.back().region;
    const std::vector<Open>& main = open_[main_thread];
    const auto around = std::find_if(main.rbegin(), main.rend(), [&call](const Open& each) {
      return each.is_annotation && each.span.end >= call.span.end;
    });
    return around != main.rend() ? Id(around->region) : Id();
  }

  /// Follows `parent_of` for the same call.
  void open(std::size_t region, const HostCall& call) {
    std::vector<Open>& own = open_[call.thread];
    if (!own.empty()) stay(call.thread, call.span.begin);
    // A parent on another thread waits for it, so that time is not its own either.
    if (const Id parent = regions[region].parent)
      add_duration(calls_[*parent].in_children, Duration(call.span.length()));
    own.push_back({call.span, region, call.is_annotation});
    count(region, call.span, call.thread);
    regions[region].iteration = call.is_iteration;
  }

  void count(std::size_t region, Span span, std::uint64_t thread) {
    calls_[region].spans.push_back(span);
    calls_[region].threads.insert(thread);
  }

  /// Gives the regions their calls and host times.
  void finish() {
    for (const auto& [thread, own] : open_) {
      while (!own.empty()) close(thread);
    }
    for (Region& region : regions) describe(calls_[region.id], region);
  }

 private:
  struct Open {
    Span span;
    std::size_t region;
    bool is_annotation;
  };
  struct Calls {
    std::vector<Span> spans;
    std::set<std::uint64_t> threads;
    Duration in_children{};
  };

  void stay(std::uint64_t thread, std::int64_t until) {
    const Open& innermost = open_[thread].back();
    std::vector<Stay>& own = stays[thread];
    const std::int64_t since =
        own.empty() ? innermost.span.begin : std::max(innermost.span.begin, own.back().span.end);
    if (until > since) own.push_back({{since, until}, innermost.region});
  }

  void close(std::uint64_t thread) {
    stay(thread, open_[thread].back().span.end);
    open_[thread].pop_back();
  }

  static void describe(const Calls& calls, Region& region) {
    Times& times = region.host;
    times.calls = region.calls = calls.spans.size();
    region.threads = calls.threads.size();
    if (calls.spans.empty()) return;
    times.total = length_of(calls.spans);
    times.self = std::max(times.total - calls.in_children, Duration());
    times.wall = region.threads > 1 ? length_of(union_of(calls.spans)) : times.total;
    times.first = times.min = Duration(calls.spans[0].length());
    const double mean = quotient(times.total, times.calls).value;
    double squares = 0;
    for (const Span& span : calls.spans) {
      const Duration call(span.length());
      if (&span != calls.spans.data()) times.histogram.push_back({call, 1});
      times.min = std::min(times.min, call);
      times.max = std::max(times.max, call);
      squares += std::pow(nanoseconds(call) - mean, 2);
    }
    times.stddev = Duration(std::llround(std::sqrt(quotient(squares, times.calls).value)));
    summarise_histogram(times);
  }

  std::map<std::tuple<Id, std::string, std::uint64_t>, std::size_t> ids_;
  std::map<std::uint64_t, std::vector<Open>> open_;
  std::vector<Calls> calls_;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
