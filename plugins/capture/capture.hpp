// Records all of a GPU's work under the regions that launched it. A vendor's plugin feeds it.

#ifndef PERFSCOPE_PLUGINS_CAPTURE_CAPTURE_HPP
#define PERFSCOPE_PLUGINS_CAPTURE_CAPTURE_HPP

#include <cstdint>
#include <perfscope/backends/gpu/capture/work.hpp>
#include <string_view>

#include "api.hpp"

namespace perfscope::capture {

using detail::gpu::DeviceFacts;
using detail::gpu::Work;

struct Vendor {
  const char* runtime;
  /// Has the finished records delivered. At the end, also those that are not finished.
  void (*flush)(bool is_end);
};

/// False if this process is not to be recorded, or already is. Nothing below may be called then.
bool prepare(const Vendor& vendor) noexcept;
/// From now on GPU scopes and Kokkos leave their timing to the plugin.
void start() noexcept;
/// Says once why there is no capture.
void decline(std::string_view reason) noexcept;
/// Takes the last records. The vendor's library is called no more.
void close() noexcept;

/// The clock of all records, in nanoseconds.
std::int64_t now() noexcept;

// On the thread that calls the runtime. `kernel` is the mangled name of what it launches, or null.
void enter(const Api& api, std::uint32_t correlation, const char* kernel) noexcept;
void leave(const Api& api, bool succeeded) noexcept;

/// The records of one buffer, on any thread.
class Batch {
 public:
  Batch() noexcept;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// `name` may be mangled. It must last for ever, and be at one address.
  void add(const Work& work, const char* name, std::uint32_t correlation,
           std::uint64_t stream) const noexcept;
  void add_device(int index, const DeviceFacts& facts) const noexcept;
  void add_dropped(std::uint64_t records) const noexcept;
};

/// As in "Memcpy HtoD".
const char* name_of_copy(detail::RegionType type) noexcept;

}  // namespace perfscope::capture

#endif
