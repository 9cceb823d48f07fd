// Prices options on a GPU in three ways. Build it with nvcc or with hipcc.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <perfscope.hpp>
#include <vector>

#include "option.hpp"

#ifdef __HIPCC__
#define GPU(name) hip##name
namespace gpu = perfscope::hip;
#else
#define GPU(name) cuda##name
namespace gpu = perfscope::cuda;
#endif

constexpr std::size_t option_count = 2'000'000;
constexpr std::size_t batch_size = option_count / 8;
constexpr unsigned block_size = 256;

void check(gpu::Error error) {
  if (error == GPU(Success)) return;
  std::printf("The GPU cannot be used: %s\n", GPU(GetErrorString)(error));
  std::exit(1);
}

__global__ void price_batch(const Option* options, Price* prices, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) prices[i] = price(options[i]);
}

struct Market {
  std::vector<Option> options = make_options(option_count);
  std::vector<Price> prices = std::vector<Price>(option_count);
  Option* device_options = nullptr;
  Price* device_prices = nullptr;
};

/// Batches take the streams in turn. Nothing waits until all are enqueued.
bool price_all(const char* name, Market& market, const std::vector<gpu::Stream>& streams) {
  market.prices.assign(option_count, {});
  {
    PERFSCOPE_SCOPE(name);
    for (std::size_t i = 0; i < option_count; i += batch_size) {
      const gpu::Stream stream = streams[i / batch_size % streams.size()];
      Option* const options = market.device_options + i;
      Price* const prices = market.device_prices + i;
      check(gpu::copy_async("options", options, &market.options[i], batch_size * sizeof(Option),
                            stream));
      check(gpu::launch("price", price_batch, (batch_size + block_size - 1) / block_size,
                        block_size, 0, stream, options, prices, batch_size));
      check(
          gpu::copy_async("prices", &market.prices[i], prices, batch_size * sizeof(Price), stream));
    }
    check(GPU(DeviceSynchronize)());
  }
  PERFSCOPE_SCOPE("check");
  return prices_are_right(market.options, market.prices.data());
}

int main() {
  perfscope::begin_region("set up");
  Market market;
  std::vector<gpu::Stream> streams(2);
  for (gpu::Stream& stream : streams) check(GPU(StreamCreate)(&stream));
  check(GPU(Malloc)(&market.device_options, option_count * sizeof(Option)));
  check(GPU(Malloc)(&market.device_prices, option_count * sizeof(Price)));
  perfscope::end_region("set up");

  if (!price_all("pageable", market, {streams[0]})) return 1;

  perfscope::begin_region("pin");
  check(GPU(HostRegister)(market.options.data(), option_count * sizeof(Option), 0));
  check(GPU(HostRegister)(market.prices.data(), option_count * sizeof(Price), 0));
  perfscope::end_region("pin");
  if (!price_all("pinned", market, {streams[0]})) return 1;
  if (!price_all("two streams", market, streams)) return 1;

  check(GPU(HostUnregister)(market.options.data()));
  check(GPU(HostUnregister)(market.prices.data()));
  std::printf("Priced %zu options; all checks passed.\n", option_count);
}
