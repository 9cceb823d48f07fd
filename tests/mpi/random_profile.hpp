// Profiles in which every field is in play, from so few choices that ranks often agree or tie.

#ifndef PERFSCOPE_TESTS_MPI_RANDOM_PROFILE_HPP
#define PERFSCOPE_TESTS_MPI_RANDOM_PROFILE_HPP

#include <cmath>
#include <cstdint>
#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/exporters/full.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/times.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace ranks {

using namespace perfscope;

/// The statistics of calls that took these nanoseconds on one thread.
inline Times times_of(const std::vector<std::int64_t>& calls) {
  Times times;
  double squares = 0;
  for (const std::int64_t nanoseconds : calls) {
    const Duration call(nanoseconds);
    if (times.calls++ == 0) {
      times.first = times.min = call;
    } else {
      times.histogram.push_back({call, 1});
    }
    times.min = std::min(times.min, call);
    times.max = std::max(times.max, call);
    times.wall = times.self = times.total += call;
    squares += std::pow(nanoseconds, 2);
  }
  const auto count = static_cast<double>(std::max<std::size_t>(calls.size(), 1));
  const double mean = static_cast<double>(times.total.count()) / count;
  times.stddev = Duration(std::llround(std::sqrt(std::abs(squares / count - mean * mean))));
  detail::summarise_histogram(times);
  return times;
}

inline Profile empty_rank(std::uint64_t rank) {
  Profile profile;
  detail::metadatum(profile.metadata, "rank").set(rank);
  return profile;
}

inline Region& add_region(Profile& profile, const std::string& name,
                          std::optional<std::size_t> parent,
                          const std::vector<std::int64_t>& calls) {
  Region& region = profile.regions.emplace_back();
  region.id = profile.regions.size() - 1;
  region.parent = parent;
  region.name = name;
  region.calls = calls.size();
  region.threads = calls.empty() ? 0 : 1;
  region.host = times_of(calls);
  return region;
}

class RandomProfiles {
 public:
  explicit RandomProfiles(unsigned seed) : random_(seed) {}

  Profile next(std::uint64_t rank) {
    Profile profile = empty_rank(rank);
    profile.elapsed = time();
    profile.outside = maybe(time());
    profile.overhead = maybe(time());
    detail::metadatum(profile.metadata, "program").set("app");
    if (below(8) > 0) detail::metadatum(profile.metadata, "host").set(word());
    if (coin()) detail::metadatum(profile.metadata, "mixed").set(-static_cast<double>(below(2)));
    if (coin()) detail::metadatum(profile.metadata, "mixed").set(below(2));
    if (coin()) detail::metadatum(profile.metadata, "mixed").set(coin());
    if (coin()) detail::metadatum(profile.metadata, "signed").set(std::int64_t{-7});
    profile.notes = {word(), word()};
    profile.estimated_counters = {word()};
    add_children(profile, std::nullopt, 3);
    for (std::uint64_t index = below(3); index-- > 0;) profile.devices.push_back(device(index));
    if (coin()) profile.memory.push_back(space("Host"));
    if (coin()) profile.memory.push_back(space("Cuda"));
    if (coin()) add_extras(profile);
    return profile;
  }

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

 private:
  bool coin() { return below(2) == 0; }
  std::string word() { return {static_cast<char>('a' + below(3))}; }
  Duration time() { return Duration(1000 * below(3)); }
  template <class T>
  std::optional<T> maybe(T value) {
    return below(4) > 0 ? std::optional(value) : std::nullopt;
  }

  std::vector<std::int64_t> calls() {
    std::vector<std::int64_t> all(below(4));
    for (std::int64_t& call : all)
      call = static_cast<std::int64_t>(coin() ? 500 : below(std::uint64_t{1} << 34U));
    return all;
  }

  void add_children(Profile& profile, std::optional<std::size_t> parent, int depth) {
    const std::uint64_t start = below(4);
    for (std::uint64_t i = depth > 0 ? below(4) : 0; i-- > 0;) {
      const std::uint64_t which = (start + i) % 4;
      Region& region = add_region(profile, which < 2 ? "x" : "y", parent, calls());
      region.kind = which == 0 ? Kind::host : which == 1 ? Kind::kernel : Kind::transfer;
      if (which == 3) region.direction = Direction::to_host;
      if (region.calls > 0) fill(region);
      add_children(profile, region.id, depth - 1);
    }
  }

  void add_extras(Profile& profile) {
    analysis::FunctionTable table;
    const auto sampled = [this](analysis::FunctionTable& functions) {
      analysis::FrameTree tree;
      std::optional<std::size_t> last;
      for (std::uint64_t count = below(5); count > 0; --count) {
        const std::size_t function =
            functions.id_of({word(), "app", coin() ? "a.c" : "", {}, coin()});
        last = tree.add({coin() ? last : std::nullopt, function, below(2), 0, below(3), time(), 1});
      }
      return detail::Sampled{tree.sorted(), time(), time(), maybe(detail::CoreUse{time(), 1}), {}};
    };
    for (Region& region : profile.regions) {
      if (coin()) detail::edit_extras(region).sampled = sampled(table);
    }
    detail::edit_extras(profile).sampled = sampled(table);
    table.store(profile);
    add_parallel_extras(profile);
  }

  void add_parallel_extras(Profile& profile) {
    const auto useful = [this] {
      return maybe(detail::Useful{time(), 1 + below(2), time(), time(), time(), maybe(time())});
    };
    const auto calls_of_size = [this] {
      return std::vector<detail::CallsOfSize>{
          {std::uint64_t{8} << below(2), 1, time(), time(), time()}};
    };
    for (Region& region : profile.regions) {
      detail::edit_extras(region).useful = useful();
      detail::edit_extras(region).messages = maybe(detail::Messages{
          {{word(), {}, {}, 0, below(3), time(), below(3)}}, {{below(2), 1}}, calls_of_size()});
    }
    detail::RunExtras& run = detail::edit_extras(profile);
    run.main_thread = maybe(detail::TimeSplit{time(), time()});
    run.useful = useful();
    run.pinning = {{word(), {below(2)}, 2, 1, 1 + below(2), maybe(1.5)}};
    run.heap = maybe(detail::HeapUse{below(3), below(3), below(3), below(3), below(3)});
    run.io = maybe(detail::IoUse{below(3), below(3), below(3), below(3), below(3)});
    run.traffic = {{below(2), below(2), 1, below(3)}};
    run.single_messages = calls_of_size();
  }

  void fill(Region& region) {
    region.iteration = coin();
    region.overhead = maybe(time());
    region.imbalance = maybe(time());
    region.open_calls = below(2);
    region.host.wall = maybe(region.host.total);
    region.host.wall_is_estimate = coin();
    if (coin()) {
      region.threads = 2;
      region.per_thread = {region.host.min, region.host.total / 2, region.host.max};
    }
    for (const char* key : {"space", "pattern", "space"}) {
      if (coin()) detail::add_to_tag(region, key, word());
    }
    region.flops = maybe(static_cast<double>(below(100)));
    for (auto* amount : {&region.bytes, &region.items, &region.bytes_sent, &region.bytes_received})
      *amount = maybe(below(100));
    for (const char* event : {"PAPI_TOT_INS", "PAPI_L1_DCM"}) {
      if (below(8) > 0) region.counters.push_back({event, maybe<std::int64_t>(5)});
    }
    region.self_counters = region.counters;
    for (std::uint64_t count = below(6); count > 0; --count) {
      region.metrics.push_back({coin() ? "heap" : "host", word(),
                                coin() ? Unit::count : Unit::bytes, static_cast<Merge>(below(3)),
                                below(8) > 0 ? below(100) : ~below(100)});
    }
    region.team = maybe(Team{below(4), time(), time(), time(), time(), time()});
    region.system = maybe(perfscope::SystemUse{below(4), time(), time(), time(), 1, 2, 3, 4,
                                               below(9), maybe(time())});
    if (region.kind == Kind::host) return;
    region.device = maybe(times_of(calls()));
    region.occupancy = occupancy();
    region.gpu = maybe(GpuCalls{1, 2, 3, 4, 5, 6, 7, 8, 9, Duration(10), coin(), {}});
    region.waste = maybe(Waste{20, 1, 2, 3, 4, maybe(time())});
    for (std::uint64_t blocks = region.gpu ? below(3) : 0; blocks > 0; --blocks) {
      region.gpu->launches.push_back(
          {below(2), blocks, 128, 32, 0, 0, 0, 1, maybe(time()), occupancy(), maybe(1.5)});
    }
  }

  std::optional<Occupancy> occupancy() { return maybe(Occupancy{coin() ? 4 : 8, 32, 64, 0.5}); }

  Device device(std::uint64_t index) {
    const std::vector<Activity> activity{{true, Direction::to_host, 1, 8, time()},
                                         {coin(), std::nullopt, 2, 0, time()}};
    return {"CUDA",        index,    word(), word(), "sm_90", 132,    maybe(1e9), maybe(2e12),
            maybe(time()), activity, time(), time(), time(),  time(), coin()};
  }

  MemorySpace space(const char* name) {
    return {name, 3, 100, 50 + below(2), {word()}, {{word(), 1, 50}}, {{word(), 1, below(9)}}};
  }

  std::mt19937_64 random_;
};

/// Every field, for comparing.
inline std::string as_json(const Profile& profile) {
  detail::Stream text(-1);
  detail::JsonProfile json(profile, text);
  json.add_keys = &detail::add_keys_of_extras;
  json.write();
  if (text.view().substr(0, 9) != R"({"format")") throw std::length_error("too long to hold");
  return text.take();
}

}  // namespace ranks

#endif
