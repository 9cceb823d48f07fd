// Prices a book of options, serially and with OpenMP.
#ifndef PERFSCOPE_EXAMPLES_BLACKSCHOLES_PRICING_HPP
#define PERFSCOPE_EXAMPLES_BLACKSCHOLES_PRICING_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope.hpp>
#include <vector>

#include "option.hpp"

inline constexpr std::size_t batch_size = 10'000;

inline void price_batch(const std::vector<Option>& options, std::vector<Price>& prices,
                        std::size_t start) {
  // A named Scope can declare its work, which the report turns into rates.
  perfscope::Scope scope("price batch");
  const std::size_t end = std::min(start + batch_size, options.size());
  for (std::size_t i = start; i < end; ++i) prices[i] = price(options[i]);
  scope.add_items(end - start);
  scope.add_bytes((end - start) * (sizeof(Option) + sizeof(Price)));
}

inline std::vector<Price> price_serially(const std::vector<Option>& options) {
  PERFSCOPE_FUNCTION();
  std::vector<Price> prices(options.size());
  for (std::size_t i = 0; i < options.size(); i += batch_size) price_batch(options, prices, i);
  return prices;
}

inline std::vector<Price> price_with_openmp(const std::vector<Option>& options) {
  PERFSCOPE_FUNCTION();  // The workers' scopes land under this one.
  std::vector<Price> prices(options.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < options.size(); i += batch_size) price_batch(options, prices, i);
  return prices;
}

#endif
