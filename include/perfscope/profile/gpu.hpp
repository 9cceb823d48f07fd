// The parts of a profile that describe GPU work.

#ifndef PERFSCOPE_PROFILE_GPU_HPP
#define PERFSCOPE_PROFILE_GPU_HPP

#include <cstdint>
#include <optional>
#include <perfscope/detail/base/kind.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <perfscope/profile/times.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// The launches of one kernel with one geometry on one device.
struct Launch {
  [[nodiscard]] bool is_configured_as(const Launch& other) const noexcept {
    return device == other.device && blocks == other.blocks &&
           threads_per_block == other.threads_per_block &&
           registers_per_thread == other.registers_per_thread &&
           static_shared_bytes == other.static_shared_bytes &&
           dynamic_shared_bytes == other.dynamic_shared_bytes && local_bytes == other.local_bytes;
  }

  std::uint64_t device = 0;  ///< The runtime's number for it.
  std::uint64_t blocks = 0;
  std::uint64_t threads_per_block = 0;
  std::uint64_t registers_per_thread = 0;
  std::uint64_t static_shared_bytes = 0;
  std::uint64_t dynamic_shared_bytes = 0;
  std::uint64_t local_bytes = 0;  ///< For each thread: spilled registers and local arrays.
  std::uint64_t calls = 0;
  std::optional<Duration> time;  ///< On the device, of the calls that were timed.
  std::optional<Occupancy> occupancy;
  /// The grid over the blocks that the device holds at once. Below 1, part of it stays empty.
  std::optional<double> waves;
};

/// What is known of a region's calls that went to a GPU, besides their times.
struct GpuCalls {
  [[nodiscard]] std::uint64_t untimed() const noexcept {
    return pending + skipped + dropped + failed + invalid + lost;
  }

  void add_counts(const GpuCalls& other) noexcept {
    pending += other.pending;
    skipped += other.skipped;
    dropped += other.dropped;
    failed += other.failed;
    invalid += other.invalid;
    lost += other.lost;
    wrappers += other.wrappers;
    timed_bytes += other.timed_bytes;
    pinned_bytes += other.pinned_bytes;
    pageable_bytes += other.pageable_bytes;
    load += other.load;
  }

  // The calls that have no device time, by cause.
  std::uint64_t pending = 0;  ///< The device has not finished them yet.
  std::uint64_t skipped = 0;  ///< Their stream was being captured into a graph.
  std::uint64_t dropped = 0;  ///< Too many others were pending.
  std::uint64_t failed = 0;   ///< The runtime reported an error, or there is no GPU.
  std::uint64_t invalid = 0;  ///< The time could not be read, or was negative.
  std::uint64_t lost = 0;  ///< The device was reset, or the program ended, before they were read.

  std::uint64_t timed_bytes = 0;  ///< Of the transfers that have a device time.
  std::uint64_t pinned_bytes = 0;
  std::uint64_t pageable_bytes = 0;

  /// Spent loading kernels before their first calls were timed: in neither `host` nor `device`.
  Duration load{};

  /// A typical call reads less than three times what an empty pair of events does.
  bool near_floor = false;
  std::vector<Launch> launches;

  /// Calls that held another scope of their kind on their stream, and so are no launch or copy.
  std::uint64_t wrappers = 0;
};

/// The timed calls of one sort on a device.
struct Activity {
  bool is_transfer = false;
  std::optional<Direction> direction;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  Duration time{};  ///< Summed over streams.
};

struct Device {
  std::string runtime;  ///< "CUDA" or "HIP".
  std::uint64_t index = 0;
  std::string name;
  std::string uuid;
  std::string architecture;
  std::uint64_t units = 0;  ///< Multiprocessors or compute units.
  std::optional<double> clock_hertz;
  std::optional<double> nominal_bytes_per_second;  ///< From the memory's clock and bus width.
  std::optional<Duration> floor;                   ///< What an empty pair of events reads.
  std::vector<Activity> activity;

  /// From the start of the first timed call to the end of the last.
  Duration span{};
  // The parts of `span` with any timed call, a kernel, and a transfer under way. The rest is
  // unobserved, which is not to say idle.
  Duration busy{};
  Duration busy_with_kernels{};
  Duration busy_with_transfers{};
  bool busy_is_estimate = false;

  /// The time during which a kernel and a transfer ran at once.
  [[nodiscard]] Duration overlap() const noexcept {
    const Duration both = busy_with_kernels + busy_with_transfers - busy;
    return both > Duration{} ? both : Duration{};
  }
};

PERFSCOPE_END_NAMESPACE

#endif
