#include <gtest/gtest.h>

#include <perfscope/analysis/summary.hpp>
#include <perfscope/analysis/together.hpp>
#include <perfscope/exporters/overview.hpp>
#include <random>

#include "mpi/random_profile.hpp"

namespace summary {
namespace {

using namespace perfscope;

TEST(Summary, ItsPartsAreNeverNegativeAndAddUpWhateverIsKnown) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto time = [&random] {
    return random() % 3 == 0 ? 0 : static_cast<double>(random() % 500);
  };
  for (int round = 0; round < 2000; ++round) {
    const analysis::MainThreadTimes known{1000,
                                          {time(), time(), time()},
                                          time(),
                                          time(),
                                          time(),
                                          time(),
                                          {time(), time(), time()},
                                          time(),
                                          time(),
                                          time(),
                                          time(),
                                          time(),
                                          round % 2 == 0,
                                          {time(), time(), time()},
                                          {time(), time(), time()}};
    const detail::TimeSplit split = analysis::split_time(known);
    Duration sum{};
    for (const detail::PartOfTime& part : detail::parts_of_time) {
      ASSERT_GE((split.*part.member).count(), 0) << part.key;
      sum += split.*part.member;
    }
    ASSERT_EQ(sum.count(), 1000);
  }
}

TEST(Summary, WithoutSamplesItDoesNotGuessWhereAThreadSlept) {
  analysis::MainThreadTimes known;
  known.elapsed = 1000;
  known.mpi = 400;
  known.whole.blocked = 500;
  const detail::TimeSplit split = analysis::split_time(known);
  EXPECT_EQ(split.mpi.count(), 400);
  EXPECT_EQ(split.blocked.count(), 100);
  EXPECT_EQ(split.unsplit.count(), 400);
  EXPECT_EQ(split.computing.count(), 100);
}

TEST(Placement, NamesRanksThatShareACoreWhileOthersAreFree) {
  Profile profile;
  auto& pinning = detail::edit_extras(profile).pinning;
  pinning = {{"node", {0}, 8, 4, 4, {}}};
  EXPECT_EQ(detail::Placement(profile).text(), "4 ranks on 1 of 8 cores");
  EXPECT_EQ(detail::Placement(profile).fault(),
            "wrong pinning: 4 ranks are bound to core 0, and other cores are free");
  pinning = {{"node", {0}, 8, 1, 1, {}}, {"node", {1}, 8, 1, 1, {}}};
  EXPECT_EQ(detail::Placement(profile).fault(), "");
  pinning = {{"node", {0, 1, 2, 3}, 4, 1, 4, 1.5}};
  EXPECT_EQ(detail::Placement(profile).fault(), "there are more threads than the CPU quota allows");
}

TEST(Together, AddsTheRegionsOfOneNameAndWhatIsBeneathThem) {
  Profile profile;
  for (const char* caller : {"a", "b"}) {
    const std::size_t top = ranks::add_region(profile, caller, std::nullopt, {1000}).id;
    const std::size_t solve = ranks::add_region(profile, "solve", top, {100, 200}).id;
    ranks::add_region(profile, "dot", solve, {10});
  }
  const Profile solves = together(profile, "solve");
  ASSERT_EQ(solves.regions.size(), 2U);
  EXPECT_EQ(solves.regions[0].calls, 4U);
  EXPECT_EQ(solves.regions[0].host.total.count(), 600);
  EXPECT_EQ(solves.regions[1].name, "dot");
  EXPECT_EQ(solves.regions[1].host.total.count(), 20);
}

TEST(Traffic, AHundredThousandRanksFitTheGroups) {
  for (const std::uint64_t ranks : {1U, 128U, 129U, 100'000U})
    EXPECT_LT((ranks - 1) / detail::Traffic::ranks_in_group(ranks), detail::Traffic::most_groups);
}

}  // namespace
}  // namespace summary
