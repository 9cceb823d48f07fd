// Nonblocking calls, whose bytes are known only when they complete.

#ifndef PERFSCOPE_PLUGINS_MPI_REQUESTS_HPP
#define PERFSCOPE_PLUGINS_MPI_REQUESTS_HPP

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <utility>

#include "bytes.hpp"
#include "call.hpp"

namespace perfscope::mpi {

// The requests whose bytes are still to be counted.

enum class Incoming : std::uint8_t { nothing, message, file };

struct Pending {
  MPI_Request request;
  Incoming incoming;
  std::uint64_t bytes_to_send;  ///< Of a large send, or at each start of a persistent one.
  NodeTraffic* traffic;         ///< Of the call that started a receive, if that was recorded.
  Ranks* ranks;                 ///< Of a receive's communicator, if it `is_traced`.
  bool is_traced;
  int peer, tag;  ///< Of a persistent send.
};

/// A hash table that is never destroyed, as MPI may be called during exit. MPI reuses a handle as
/// soon as it completes, maybe on another thread, so entries are taken out before any call that
/// may complete them.
class Requests {
 public:
  [[nodiscard]] std::unique_lock<std::mutex> lock() noexcept {
    return are_calls_concurrent ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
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
  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

inline Requests pending_requests;

// Counts the bytes of the receives that a wait or test completes.

/// Room for one call's use: on the stack unless it is large.
template <class T>
class Scratch {
 public:
  /// Null when out of memory.
  T* reserve(int count) noexcept {
    if (count <= small_size) return small_;
    large_.reset(new (std::nothrow) T[static_cast<std::size_t>(count)]);
    return large_.get();
  }

 private:
  static constexpr int small_size = 64;
  T small_[small_size];
  std::unique_ptr<T[]> large_;
};

/// A wait's or test's last argument.
struct Statuses {
  MPI_Status* given;
  bool ignored;
  int count;
};

/// Holds the pending ones of some requests during a call, and puts back those that outlive it.
class Completion {
 public:
  Completion(Call& call, int count, MPI_Request* requests) noexcept
      : call_(call), requests_(requests) {
    const auto lock = pending_requests.lock();
    if (pending_requests.empty() || requests == nullptr) return;
    held_ = held_room_.reserve(count);
    for (int index = 0; index < count; ++index) {
      Held spare;
      Held& next = held_ != nullptr ? held_[size_] : spare;
      next.index = index;
      if (pending_requests.take(requests[index], next.pending) && held_ != nullptr) ++size_;
    }
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  ~Completion() {
    const auto lives = [this](const Held& held) {
      return requests_[held.index] != MPI_REQUEST_NULL;
    };
    const Held* held = std::find_if(held_, held_ + size_, lives);
    if (held == held_ + size_) return;
    const auto lock = pending_requests.lock();
    for (; held != held_ + size_; ++held) {
      if (lives(*held)) pending_requests.put(held->pending);
    }
  }

  /// The statuses to give the call: the program's own, or others if it ignores them.
  MPI_Status* statuses(const Statuses& wanted) noexcept {
    if (size_ > 0) statuses_ = wanted.ignored ? status_room_.reserve(wanted.count) : wanted.given;
    return statuses_ != nullptr ? statuses_ : wanted.given;
  }

  /// The bytes of persistent requests go to the call that starts them.
  void all_started() noexcept {
    for (int i = 0; i < size_; ++i) {
      Pending& pending = held_[i].pending;
      pending.request = requests_[held_[i].index];  // Open MPI may replace a handle as it starts.
      if (pending.incoming != Incoming::nothing) {
        pending.traffic = call_.traffic();
      } else {
        call_.count({pending.bytes_to_send});
        call_.sends(pending.peer, pending.tag, pending.bytes_to_send);
      }
    }
  }

  void all_completed() noexcept {
    for (int i = 0; i < size_; ++i) count_bytes(held_[i].pending, held_[i].index);
  }

  /// The statuses are in the order of `indices`. Either argument may say MPI_UNDEFINED.
  void some_completed(int count, const int* indices) noexcept {
    for (int i = 0; size_ > 0 && count != MPI_UNDEFINED && i < count; ++i) {
      Held* const held = std::partition_point(
          held_, held_ + size_, [&](const Held& each) { return each.index < indices[i]; });
      if (held != held_ + size_ && held->index == indices[i]) count_bytes(held->pending, i);
    }
  }

 private:
  struct Held {
    int index;
    Pending pending;
  };

  void count_bytes(Pending& pending, int status) noexcept {
    call_.waits_for(pending.bytes_to_send);
    if (pending.traffic == nullptr || statuses_ == nullptr) return;
    int cancelled = 0;  // For a file, Open MPI 4 leaves this part of the status unset.
    if (pending.incoming == Incoming::message) PMPI_Test_cancelled(&statuses_[status], &cancelled);
    const std::uint64_t bytes = cancelled != 0 ? 0 : size_of(statuses_[status]);
    // A persistent request receives nothing more until it is started again.
    std::exchange(pending.traffic, nullptr)->received.add(bytes);
    call_.waits_for(bytes);
    if (pending.is_traced && cancelled == 0)
      call_.has_received(pending.ranks, statuses_[status], bytes);
  }

  Call& call_;
  MPI_Request* requests_;
  Held* held_ = nullptr;
  int size_ = 0;
  MPI_Status* statuses_ = nullptr;
  Scratch<Held> held_room_;
  Scratch<MPI_Status> status_room_;
};

}  // namespace perfscope::mpi

#endif
