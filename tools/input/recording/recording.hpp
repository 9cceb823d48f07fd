// All that a process did on the host and on its GPUs, from a source that sees everything.

#ifndef PERFSCOPE_TOOLS_INPUT_RECORDING_RECORDING_HPP
#define PERFSCOPE_TOOLS_INPUT_RECORDING_RECORDING_HPP

#include <cstdint>
#include <map>
#include <perfscope/backends/gpu/capture/work.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// A call of a function or of the GPU's runtime, or an annotated region.
struct HostCall {
  std::string name;
  Span span;
  std::uint64_t thread = 0;
  std::uint64_t correlation = 0;  ///< Of the device's work that it launched; 0 for none.
  Kind kind = Kind::host;
  bool is_annotation = false;
  bool is_iteration = false;
};

struct DeviceWork : Work {
  std::string name;
  std::uint64_t correlation = 0;
};

/// All spans are on one clock.
struct Recording {
  std::vector<HostCall> calls;
  std::vector<DeviceWork> work;
  std::uint64_t main_thread = 0;
  std::string runtime;
  std::map<int, DeviceFacts> devices;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
