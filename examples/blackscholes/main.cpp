// Prices options serially and with OpenMP. perfscope prints its report at exit.
#include <algorithm>
#include <cstdio>
#include <perfscope.hpp>
#include <vector>

#include "option.hpp"

constexpr std::size_t option_count = 2'000'000;
constexpr std::size_t batch_size = 10'000;

void price_batch(const std::vector<Option>& options, std::vector<Price>& prices,
                 std::size_t start) {
  // A named Scope can declare its work, which the report turns into rates.
  perfscope::Scope scope("price batch");
  const std::size_t end = std::min(start + batch_size, options.size());
  for (std::size_t i = start; i < end; ++i) prices[i] = price(options[i]);
  scope.add_items(end - start);
  scope.add_bytes((end - start) * (sizeof(Option) + sizeof(Price)));
}

std::vector<Price> price_serially(const std::vector<Option>& options) {
  PERFSCOPE_FUNCTION();
  std::vector<Price> prices(options.size());
  for (std::size_t i = 0; i < options.size(); i += batch_size) price_batch(options, prices, i);
  return prices;
}

std::vector<Price> price_with_openmp(const std::vector<Option>& options) {
  PERFSCOPE_FUNCTION();  // The workers' scopes land under this one.
  std::vector<Price> prices(options.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < options.size(); i += batch_size) price_batch(options, prices, i);
  return prices;
}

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
