#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <perfscope/analysis/merge.hpp>
#include <perfscope/exporters/text.hpp>
#include <string>

#include "random_profile.hpp"

namespace ranks {
namespace {

/// Four ranks work, the last for `last_work`, and then wait for each other until 1000 ns.
std::string report_of_job(std::int64_t last_work) {
  Profile merged;
  for (std::uint64_t rank = 0; rank < 4; ++rank) {
    const std::int64_t work = rank == 3 ? last_work : 300;
    Profile own = empty_rank(rank);
    own.elapsed = Duration(1000);
    add_region(own, "step", std::nullopt, {1000}).host.self = {};
    add_region(own, "work", 0, {work});
    Region& wait = add_region(own, "MPI_Allreduce", 0, {1000 - work});
    wait.kind = Kind::mpi;
    wait.bytes_sent = 8;
    merged = merge(std::move(merged), std::move(own));
  }
  detail::Text text;
  detail::write_text(merged, {}, text);
  return text.take();
}

TEST(RankReport, PointsAtTheSlowRankAndNotAtThoseThatWait) {
  using testing::ContainsRegex;
  const std::string report = report_of_job(900);
  EXPECT_THAT(report, ContainsRegex("step > work +300 ns +450 ns +900 ns +3 +4\n"));
  EXPECT_THAT(report, ContainsRegex("Rank 3 is furthest behind, in step > work: 900 ns of self"));
  EXPECT_THAT(report, ContainsRegex("\nstep +55.0% +\\*2.20 us\n"));
  EXPECT_THAT(report, ContainsRegex("step > MPI_Allreduce +\\*2.20 us +32 B\n"));
}

TEST(RankReport, BlamesNobodyForASmallDifference) {
  EXPECT_THAT(report_of_job(310), testing::Not(testing::HasSubstr("behind")));
}

}  // namespace
}  // namespace ranks
