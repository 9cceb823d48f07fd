// Stands in for the device when the example is linked to the simulator, which runs no kernel.
#include <cstddef>

#include "../../examples/blackscholes/option.hpp"
#include "simulator/simulator.hpp"

// The name that both compilers give the kernel's handle on the host.
extern const char price_batch_handle __asm__("_Z11price_batchPK6OptionP5Pricem");

namespace {

void price_on_host(void** arguments) {
  const Option* const options = *static_cast<const Option**>(arguments[0]);
  Price* const prices = *static_cast<Price**>(arguments[1]);
  for (std::size_t i = *static_cast<std::size_t*>(arguments[2]); i-- > 0;)
    prices[i] = price(options[i]);
}

const bool declared = [] {
  sim::Kernel kernel;
  kernel.duration = std::chrono::microseconds(100);
  kernel.registers = 48;
  kernel.body = price_on_host;
  sim::declare(&price_batch_handle, kernel);
  return true;
}();

}  // namespace
