// Performance tests of the pricing. The Work tests hold on any machine; the Speed tests time it.
#include <omp.h>

#include <perfscope/gtest.hpp>

#include "pricing.hpp"

using perfscope::Percent;

TEST(Work, IsDoneInBatches) {
  const std::vector<Option> options = make_options(3 * batch_size + 1);
  const perfscope::Profile profile = perfscope::measure([&] { price_serially(options); });
  PERFSCOPE_EXPECT(that(profile, {"price_serially"}).calls().equals(1));
  PERFSCOPE_EXPECT(that(profile, {"price_serially", "price batch"}).calls().equals(4));
}

TEST(Work, IsNotRepeatedByOpenMp) {
  const std::vector<Option> options = make_options(8 * batch_size);
  const perfscope::Profile profile = perfscope::measure([&] { price_with_openmp(options); });
  PERFSCOPE_EXPECT(that(profile, {"price_with_openmp", "price batch"}).calls().equals(8));
}

TEST(Speed, GoesIntoPricing) {
  const std::vector<Option> options = make_options(50 * batch_size);
  const perfscope::Profile profile = perfscope::measure([&] { price_serially(options); });
  const perfscope::RegionAssertion batches = that(profile, {"price_serially", "price batch"});
  PERFSCOPE_EXPECT(batches.share().at_least(Percent{50}));
  PERFSCOPE_EXPECT(batches.p50().at_most(std::chrono::milliseconds(10)));
}

TEST(Speed, ScopesCostLittle) {
  const std::vector<Option> options = make_options(batch_size);
  const auto with_no_scopes = [&] {
    std::vector<Price> prices(options.size());
    std::transform(options.begin(), options.end(), prices.begin(), price);
    return prices;
  };
  PERFSCOPE_EXPECT(
      no_slower_than([&] { return price_serially(options); }, with_no_scopes, Percent{10}));
}

TEST(Speed, GainsFromOpenMp) {
  if (omp_get_max_threads() < 2) GTEST_SKIP() << "OpenMP has one thread.";
  const std::vector<Option> options = make_options(16 * batch_size);
  PERFSCOPE_EXPECT(perfscope::faster_than([&] { return price_with_openmp(options); },
                                          [&] { return price_serially(options); }, 1.2));
}

TEST(Speed, IsLinearInTheOptions) {
  PERFSCOPE_EXPECT(grows_no_faster_than(perfscope::with_setup(make_options, price_serially),
                                        {1'000, 4'000, 16'000}, perfscope::order::linear));
}
