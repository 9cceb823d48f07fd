// Prices options with Kokkos. The one include is all that it takes to profile Kokkos's calls.
#include <cstdio>
#include <perfscope/kokkos.hpp>
#include <vector>

#include "option.hpp"

constexpr std::size_t option_count = 2'000'000;

bool price_and_check() {
  PERFSCOPE_FUNCTION();
  const Kokkos::DefaultExecutionSpace space;
  const perfscope::kokkos::TimeWithEvents on_a_gpu(space);

  std::vector<Option> market = make_options(option_count);
  const Kokkos::View<Option*> options("options", option_count);
  const Kokkos::View<Price*> prices("prices", option_count);
  const auto host_prices = Kokkos::create_mirror(prices);
  Kokkos::deep_copy(options, Kokkos::View<Option*, Kokkos::HostSpace>(market.data(), option_count));

  for (int day = 0; day < 3; ++day) {
    PERFSCOPE_ITERATION("trading day");
    Kokkos::parallel_for(
        "price", option_count, KOKKOS_LAMBDA(std::size_t i) { prices(i) = price(options(i)); });
    Kokkos::deep_copy(host_prices, prices);
  }
  return prices_are_right(market, host_prices.data());
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (!price_and_check()) return 1;
  std::printf("Priced %zu options; all checks passed.\n", option_count);
}
