#include "../../plugins/mpi/wire.hpp"

#include <gtest/gtest.h>

#include <perfscope/analysis/merge.hpp>
#include <string>

#include "random_profile.hpp"

namespace ranks {
namespace {

TEST(Wire, KeepsEveryField) {
  RandomProfiles random(1);
  for (int round = 0; round < 20; ++round) {
    const Profile sent = merge(random.next(0), random.next(1));
    EXPECT_EQ(as_json(mpi::decode(mpi::encode(sent)).value_or(Profile{})), as_json(sent));
  }
}

TEST(Wire, KeepsMetrics) {
  Profile sent = empty_rank(0);
  add_region(sent, "solve", std::nullopt, {10}).metrics = {
      {"heap", "peak_bytes", Unit::bytes, Merge::max, 5}};
  const std::string json = as_json(mpi::decode(mpi::encode(sent)).value_or(Profile{}));
  EXPECT_NE(json.find(R"("heap": {"peak_bytes": 5})"), std::string::npos) << json;
  EXPECT_NE(json.find(R"("unit": "bytes", "merge": "max")"), std::string::npos) << json;
}

TEST(Wire, RefusesWhatIsNotOneWholeProfile) {
  Profile profile = empty_rank(0);
  add_region(profile, "solve", std::nullopt, {10, 2000});
  const std::string bytes = mpi::encode(profile);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(mpi::decode(bytes.substr(0, size))) << size;
  EXPECT_FALSE(mpi::decode(bytes + 'x'));
  profile.regions[0].parent = 0;
  EXPECT_FALSE(mpi::decode(mpi::encode(profile)));
}

}  // namespace
}  // namespace ranks
