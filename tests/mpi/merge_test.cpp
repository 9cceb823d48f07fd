#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <perfscope/analysis/merge.hpp>
#include <string>
#include <vector>

#include "random_profile.hpp"

namespace ranks {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Profile one_region(std::uint64_t rank, const std::vector<std::int64_t>& calls) {
  Profile profile = empty_rank(rank);
  add_region(profile, "solve", std::nullopt, calls);
  return profile;
}

Profile merge_in_random_order(std::vector<Profile> parts, RandomProfiles& random) {
  while (parts.size() > 1) {
    std::swap(parts[random.below(parts.size())], parts.back());
    Profile taken = std::move(parts.back());
    parts.pop_back();
    Profile& other = parts[random.below(parts.size())];
    other = merge(std::move(other), std::move(taken));
  }
  return parts[0];
}

TEST(Merge, OrderAndGroupingDoNotChangeTheResult) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomProfiles random(seed);
    std::vector<Profile> parts;
    Profile in_turn;
    for (std::uint64_t rank = 0; rank < 2 + seed % 6; ++rank) {
      parts.push_back(random.next(seed % 5 == 0 ? 0 : rank));  // Repeated runs are all rank 0.
      in_turn = merge(std::move(in_turn), parts.back());
    }
    ASSERT_EQ(as_json(merge_in_random_order(std::move(parts), random)), as_json(in_turn))
        << "seed " << seed;
  }
}

TEST(Merge, EachMetricFollowsItsRuleInAnyOrder) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomProfiles random(seed);
    std::map<std::string, std::vector<std::uint64_t>> values;
    std::vector<Profile> parts;
    for (std::uint64_t rank = 0; rank < 2 + seed % 6; ++rank) {
      std::vector<Metric>& metrics = parts.emplace_back(one_region(rank, {10})).regions[0].metrics;
      for (const Merge rule : {Merge::sum, Merge::min, Merge::max}) {
        if (rank > 0 && random.below(3) == 0) continue;
        const std::string name(to_string(rule));
        metrics.push_back({"heap", name, Unit::bytes, rule,
                           values[name].emplace_back(random.below(1ULL << 60U))});
        std::swap(metrics.back(), metrics[random.below(metrics.size())]);
      }
    }
    const Profile merged = merge_in_random_order(std::move(parts), random);
    const Region& solve = merged.regions.at(0);
    ASSERT_EQ(solve.metrics.size(), 3U) << "seed " << seed;
    EXPECT_EQ(solve.metric("heap", "sum"),
              std::accumulate(values["sum"].begin(), values["sum"].end(), std::uint64_t{0}));
    EXPECT_EQ(solve.metric("heap", "min"),
              *std::min_element(values["min"].begin(), values["min"].end()));
    EXPECT_EQ(solve.metric("heap", "max"),
              *std::max_element(values["max"].begin(), values["max"].end()));
  }
}

TEST(Merge, GivesTheStatisticsOfAllCalls) {
  const Profile merged =
      merge(merge(one_region(0, {100, 10, 20}), one_region(1, {30, 200, 40})), one_region(2, {50}));
  const Region& solve = merged.regions.at(0);
  EXPECT_EQ(merged.merged_ranks, 3U);
  EXPECT_EQ(solve.calls, 7U);
  EXPECT_EQ(solve.host.total, 450ns);
  EXPECT_EQ(solve.host.wall, 270ns);
  EXPECT_EQ(solve.host.first, 100ns);
  EXPECT_EQ(solve.host.min, 10ns);
  EXPECT_EQ(solve.host.max, 200ns);
  EXPECT_EQ(solve.host.stddev, times_of({100, 10, 20, 30, 200, 40, 50}).stddev);
  EXPECT_EQ(solve.host.p50, 20ns);
  EXPECT_EQ(solve.host.p99, 200ns);
  EXPECT_FALSE(solve.per_thread);

  const RankSpread spread = solve.per_rank.value_or(RankSpread{});
  EXPECT_EQ(std::tie(spread.min, spread.mean, spread.max), std::tuple(50ns, 150ns, 270ns));
  EXPECT_EQ(std::tie(spread.ranks, spread.min_calls, spread.max_calls), std::tuple(3U, 1U, 3U));
  EXPECT_EQ(spread.slowest, 1U);
}

TEST(Merge, UnitesDifferentTrees) {
  Profile first = one_region(0, {10});
  add_region(first, "write", 0, {1});
  add_region(first, "exit", std::nullopt, {1});
  Profile second = empty_rank(1);
  add_region(second, "write", std::nullopt, {2});
  add_region(second, "solve", std::nullopt, {});
  add_region(second, "write", 1, {3}).kind = Kind::mpi;
  add_region(second, "write", 1, {4});

  std::vector<std::string> rows;
  for (const Region& region : merge(second, first).regions) {
    rows.push_back(detail::concatenate(region.parent ? "  " : "", region.name, ' ',
                                       region.host.total.count(), " on ",
                                       region.per_rank.value_or(RankSpread{}).ranks));
  }
  EXPECT_THAT(rows, ElementsAre("solve 10 on 1", "  write 5 on 2", "  write 3 on 1", "exit 1 on 1",
                                "write 2 on 1"));
}

TEST(Merge, KeepsOnlyCommonMetadataAndTheRangeOfTheRest) {
  Profile a = empty_rank(3);
  Profile b = empty_rank(9);
  for (Profile* each : {&a, &b}) detail::metadatum(each->metadata, "grid").set(0.5);
  detail::metadatum(a.metadata, "input").set("mesh");
  EXPECT_THAT(as_json(merge(a, b)),
              testing::AllOf(HasSubstr(R"("metadata": {"grid": 0.5})"),
                             HasSubstr(R"("metadata_min": {"input": "mesh", "rank": 3})"),
                             HasSubstr(R"("metadata_max": {"input": "mesh", "rank": 9})")));
}

TEST(Merge, CombinesThreadsCountersAndTags) {
  Profile a = one_region(0, {40, 20});
  Profile b = one_region(1, {90});
  a.regions[0].threads = 2;
  a.regions[0].per_thread = {20ns, 30ns, 40ns};
  a.regions[0].counters = {{"both", 1}, {"one", 5}};
  b.regions[0].counters = {{"both", 2}};
  detail::add_to_tag(a.regions[0], "space", "Serial");
  detail::add_to_tag(b.regions[0], "space", "Cuda");
  const Region solve = merge(a, b).regions.at(0);
  const Spread spread = solve.per_thread.value_or(Spread{});
  EXPECT_EQ(std::tie(spread.min, spread.mean, spread.max), std::tuple(20ns, 50ns, 90ns));
  EXPECT_EQ(solve.counter("both"), 3);
  EXPECT_EQ(solve.counter("one"), std::nullopt);
  EXPECT_EQ(solve.tag("space"), "Cuda, Serial");
}

TEST(Merge, CombinesGpuWorkAndMemory) {
  const auto rank = [](std::uint64_t number, std::int64_t time, int blocks_per_unit) {
    Profile profile = one_region(number, {1});
    Region& kernel = profile.regions[0];
    kernel.device = times_of({time});
    kernel.gpu.emplace().failed = 1;
    kernel.gpu->launches = {
        {0, 1 + number, 128, 32, 0, 0, 0, 1, Duration(time), Occupancy{blocks_per_unit}, 1.0}};
    profile.devices.emplace_back().uuid = std::to_string(number);
    profile.devices[0].busy = Duration(time);
    profile.memory = {{"Host", 1, 8, 10 + number, {std::to_string(number)}, {}, {{"a", 1, 8}}}};
    return profile;
  };
  const Profile merged = merge(rank(0, 70, 4), rank(1, 30, 8));
  const Region& kernel = merged.regions.at(0);
  EXPECT_EQ(kernel.device.value_or(Times{}).total, 100ns);
  EXPECT_EQ(kernel.device_per_rank.value_or(RankSpread{}).min, 30ns);
  EXPECT_EQ(kernel.gpu.value_or(GpuCalls{}).failed, 2U);
  EXPECT_EQ(kernel.occupancy.value_or(Occupancy{}).blocks_per_unit, 4);
  ASSERT_EQ(merged.devices.size(), 1U);
  EXPECT_EQ(merged.devices[0].uuid, "");
  EXPECT_EQ(merged.devices[0].busy, 100ns);
  EXPECT_EQ(merged.memory.at(0).peak_bytes, 11U);
  EXPECT_THAT(merged.memory[0].peak_region, ElementsAre("1"));
  EXPECT_EQ(merged.memory[0].not_freed.at(0).bytes, 16U);
}

TEST(Merge, DoesNotGrowWithTheRanks) {
  Profile merged;
  for (std::uint64_t rank = 0; rank < 300; ++rank) {
    Profile own = one_region(rank, {1, 1'000'000 + static_cast<std::int64_t>(rank)});
    own.notes = {std::to_string(rank)};
    own.devices.emplace_back().uuid = std::to_string(rank);
    own.regions[0].gpu.emplace().launches.emplace_back().blocks = rank;
    merged = merge(std::move(merged), std::move(own));
  }
  EXPECT_EQ(merged.devices.size(), 1U);
  EXPECT_EQ(merged.regions.at(0).host.histogram.size(), 1U);
  EXPECT_EQ(merged.regions[0].gpu.value_or(GpuCalls{}).launches.size(), 256U);
  EXPECT_EQ(merged.notes.size(), 201U);
  EXPECT_THAT(merged.notes.back(), HasSubstr("more notes"));
}

TEST(Merge, SaysWhenATotalIsTooLong) {
  const Profile half = one_region(0, {Duration::max().count() / 2 + 1});
  const Profile merged = merge(half, half);
  EXPECT_EQ(merged.regions.at(0).host.total, Duration::max());
  EXPECT_THAT(merged.notes, ElementsAre(HasSubstr("292 years")));
}

TEST(Merge, TakesATreeOfAnyDepth) {
  constexpr std::size_t depth = 20'000;
  Profile chain = one_region(1, {1});
  chain.regions.reserve(depth);
  for (std::size_t id = 1; id < depth; ++id) add_region(chain, "deeper", id - 1, {1});
  Profile other = one_region(0, {1});
  add_region(other, "first", 0, {1});
  const Profile merged = merge(std::move(chain), std::move(other));
  ASSERT_EQ(merged.regions.size(), depth + 1);
  EXPECT_EQ(merged.regions[1].name, "first");
  EXPECT_EQ(merged.regions.back().parent, depth - 1);
}

}  // namespace
}  // namespace ranks
