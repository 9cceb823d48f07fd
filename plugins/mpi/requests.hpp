// The requests whose bytes are still to be counted.

#ifndef PERFSCOPE_PLUGINS_MPI_REQUESTS_HPP
#define PERFSCOPE_PLUGINS_MPI_REQUESTS_HPP

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <utility>

#include "traffic.hpp"

namespace perfscope::mpi {

enum class Incoming : std::uint8_t { nothing, message, file };

struct Pending {
  MPI_Request request;
  Incoming incoming;
  std::uint64_t bytes_to_send;  ///< At each start of a persistent send.
  Traffic* traffic;             ///< Of the call that started a receive, if that was recorded.
};

/// A hash table that is never destroyed, as MPI may be called during exit. MPI reuses a handle as
/// soon as it completes, maybe on another thread, so entries are taken out before any call that
/// may complete them.
class Requests {
 public:
  /// Call before other threads use MPI. Below MPI_THREAD_MULTIPLE, the program does the locking.
  void set_thread_level(int level) noexcept { needs_lock_ = level == MPI_THREAD_MULTIPLE; }

  [[nodiscard]] std::unique_lock<std::mutex> lock() noexcept {
    return needs_lock_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }

  // The rest need the lock.

  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  /// Does nothing when out of memory.
  void put(const Pending& pending) noexcept {
    if (2 * size_ >= capacity_ && !grow()) return;
    Slot& slot = slots_[find(pending.request)];
    size_ += slot.used ? 0 : 1;
    slot = {true, pending};
  }

  bool take(MPI_Request request, Pending& taken) noexcept {
    if (empty()) return false;
    std::size_t gap = find(request);
    if (!slots_[gap].used) return false;
    taken = slots_[gap].pending;
    // Closes the gap with any later entry whose search would otherwise stop at it.
    for (std::size_t at = wrap(gap + 1); slots_[at].used; at = wrap(at + 1)) {
      if (wrap(at - home(slots_[at].pending.request)) < wrap(at - gap)) continue;
      slots_[gap] = slots_[at];
      gap = at;
    }
    slots_[gap].used = false;
    --size_;
    return true;
  }

 private:
  struct Slot {
    bool used;
    Pending pending;
  };

  [[nodiscard]] std::size_t wrap(std::size_t at) const noexcept { return at & (capacity_ - 1); }

  [[nodiscard]] std::size_t home(MPI_Request request) const noexcept {
    return wrap(detail::mix(std::hash<MPI_Request>()(request), 0));
  }

  [[nodiscard]] std::size_t find(MPI_Request request) const noexcept {
    std::size_t at = home(request);
    while (slots_[at].used && slots_[at].pending.request != request) at = wrap(at + 1);
    return at;
  }

  PERFSCOPE_PER_MODULE bool grow() noexcept {
    const detail::KeepErrno keep_errno;
    const std::size_t capacity = capacity_ == 0 ? 256 : 2 * capacity_;
    auto* const larger = static_cast<Slot*>(std::calloc(capacity, sizeof(Slot)));
    if (larger == nullptr) return false;
    Slot* const old = std::exchange(slots_, larger);
    for (std::size_t at = std::exchange(capacity_, capacity); at-- > 0;) {
      if (old[at].used) slots_[find(old[at].pending.request)] = old[at];
    }
    std::free(old);
    return true;
  }

  std::mutex mutex_;
  bool needs_lock_ = true;
  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

inline Requests pending_requests;

}  // namespace perfscope::mpi

#endif
