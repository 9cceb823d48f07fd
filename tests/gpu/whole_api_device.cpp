// Lets virtual time pass while whole_api.cu waits in finish().
#include "simulator/simulator.hpp"

namespace {

const bool configured = [] {
  sim::Options options;
  options.not_ready_cost = std::chrono::milliseconds(1);
  sim::restart(options);
  return true;
}();

}  // namespace
