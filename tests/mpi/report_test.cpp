#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <perfscope/analysis/merge.hpp>
#include <perfscope/exporters/full_text.hpp>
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
  const detail::TextLayout layout;
  detail::FullTextReport(merged, layout, text).write();
  return text.take();
}

TEST(RankReport, PointsAtTheSlowRankAndNotAtThoseThatWait) {
  using testing::ContainsRegex;
  const std::string report = report_of_job(900);
  EXPECT_THAT(report, ContainsRegex("step > work +300 ns +450 ns +900 ns +3 +4\n"));
  EXPECT_THAT(report, ContainsRegex("all but MPI. +300 ns +450 ns +900 ns +3 +4\n"));
}

TEST(RankReport, ShowsMeansOverRanksThatAddUp) {
  using testing::ContainsRegex;
  const std::string report = report_of_job(900);
  EXPECT_THAT(report, ContainsRegex("\n  work +450 ns +45.0% "));
  EXPECT_THAT(report, ContainsRegex("\n  MPI_Allreduce +550 ns +55.0% "));
  EXPECT_THAT(report, ContainsRegex("\nstep +55.0% +550 ns\n"));
  EXPECT_THAT(report, ContainsRegex("step > MPI_Allreduce +550 ns +32 B\n"));
}

}  // namespace
}  // namespace ranks
