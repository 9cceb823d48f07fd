// The bytes that MPI calls move, kept with their nodes.

#ifndef PERFSCOPE_PLUGINS_MPI_TRAFFIC_HPP
#define PERFSCOPE_PLUGINS_MPI_TRAFFIC_HPP

#include <atomic>
#include <cstdint>
#include <optional>
#include <perfscope/detail/record/extension.hpp>

namespace perfscope::mpi {

/// A call that only sends has no `received`, and the other way round.
struct Bytes {
  std::optional<std::uint64_t> sent = std::nullopt, received = std::nullopt;
};

/// Any thread may complete a receive, and so add to it.
class ByteCount {
 public:
  void add(std::uint64_t bytes) noexcept {
    counted_.store(true, std::memory_order_relaxed);
    if (bytes > 0) bytes_.fetch_add(bytes, std::memory_order_relaxed);
  }
  void add_to(std::optional<std::uint64_t>& sum) const noexcept {
    if (counted_) sum = sum.value_or(0) + bytes_;
  }
  void clear() noexcept { bytes_ = 0; }

 private:
  std::atomic<std::uint64_t> bytes_{0};
  std::atomic<bool> counted_{false};
};

struct Traffic : detail::Attachment {
  ByteCount sent, received;
};

}  // namespace perfscope::mpi

#endif
