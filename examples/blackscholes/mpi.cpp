// Prices options on all ranks. The last rank has three times the share of the others, which the
// merged report points out.
#include <mpi.h>

#include <cstdio>
#include <perfscope.hpp>
#include <vector>

#include "option.hpp"

constexpr std::size_t usual_share = 500'000;

std::vector<Price> price_share(const std::vector<Option>& options) {
  perfscope::Scope scope("price share");
  scope.add_items(options.size());
  std::vector<Price> prices(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) prices[i] = price(options[i]);
  return prices;
}

/// The other ranks wait here for the slowest. The plugin times MPI calls with no annotation.
double value_of_book(const std::vector<Price>& prices) {
  PERFSCOPE_FUNCTION();
  double value = 0;
  for (const Price& each : prices) value += each.call + each.put;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

int main(int argc, char** argv) {
  PERFSCOPE_FUNCTION();
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const std::vector<Option> options = make_options(usual_share * (rank == ranks - 1 ? 3 : 1));
  perfscope::set_metadata("options", options.size());

  std::vector<Price> prices;
  double value = 0;
  for (int day = 0; day < 5; ++day) {
    PERFSCOPE_ITERATION("trading day");
    prices = price_share(options);
    value = value_of_book(prices);
  }
  if (!prices_are_right(options, prices.data())) MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == 0) std::printf("The book of %d ranks is worth %.0f.\n", ranks, value);
  MPI_Finalize();
}
