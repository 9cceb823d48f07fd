// Prices options serially and with OpenMP. perfscope prints its report at exit.
#include <cstdio>
#include <perfscope.hpp>
#include <vector>

#include "pricing.hpp"

constexpr std::size_t option_count = 2'000'000;

int main() {
  PERFSCOPE_FUNCTION();
  perfscope::set_metadata("options", option_count);

  perfscope::begin_region("set up");  // Where a block would not fit.
  const std::vector<Option> options = make_options(option_count);
  perfscope::end_region("set up");

  for (int day = 0; day < 3; ++day) {
    PERFSCOPE_ITERATION("trading day");
    const std::vector<Price> serial = price_serially(options);
    const std::vector<Price> parallel = price_with_openmp(options);

    PERFSCOPE_SCOPE("check");
    if (!prices_are_right(options, serial.data())) return 1;
    if (!prices_are_right(options, parallel.data())) return 1;
  }
  std::printf("Priced %zu options; all checks passed.\n", options.size());
}
