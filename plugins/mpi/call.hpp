// One call of an MPI function, timed under the current scope, and the bytes that it moves.

#ifndef PERFSCOPE_PLUGINS_MPI_CALL_HPP
#define PERFSCOPE_PLUGINS_MPI_CALL_HPP

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/record/extension.hpp>

#include "partners.hpp"

namespace perfscope::mpi {

/// A call that only sends has no `received`, and the other way round.
struct Bytes {
  std::optional<std::uint64_t> sent = std::nullopt, received = std::nullopt;
};

/// Sizes go by their powers of two.
inline constexpr std::size_t size_classes = 48;

constexpr std::size_t size_class(std::uint64_t bytes) noexcept {
  return bytes == 0 ? 0
                    : std::min<std::size_t>(64 - static_cast<std::size_t>(__builtin_clzll(bytes)),
                                            size_classes - 1);
}

/// Below MPI_THREAD_MULTIPLE, the program does the locking. Set before other threads use MPI.
inline bool are_calls_concurrent = true;

inline void add_to(std::atomic<std::uint64_t>& sum, std::uint64_t more) noexcept {
  if (are_calls_concurrent) {
    sum.fetch_add(more, std::memory_order_relaxed);
  } else {
    sum.store(sum.load(std::memory_order_relaxed) + more, std::memory_order_relaxed);
  }
}

/// Any thread may complete a receive, and so add to it.
struct ByteCount {
  void add(std::uint64_t size) noexcept {
    add_to(messages[size_class(size)], 1);
    add_to(bytes, size);
  }

  std::atomic<std::uint64_t> bytes{0};
  std::atomic<std::uint64_t> messages[size_classes]{};
};

/// A sum that only its node's thread adds to.
struct Sum : detail::SingleWriter<std::uint64_t> {
  void operator+=(std::uint64_t more) noexcept { store(owner_read() + more); }
};

struct Site {
  const void* address = nullptr;
  const detail::CallSite* code = nullptr;
  Sum calls, ticks, bytes_sent;
  Site* next = nullptr;
};

struct NodeTraffic : detail::Attachment {
  struct OfSize {
    Sum calls, ticks, least, moving;
  };

  ByteCount sent, received;
  detail::SingleWriter<Site*> sites;
  OfSize by_size[size_classes];
};

/// Where a wrapper was called from.
struct Caller {
  const void* address;
  const void* const* stack;
};

/// MPI_Pcontrol turns it off.
inline detail::SingleWriter<bool> is_recording{true};

/// The addresses of MPI's Fortran bindings, whose callers are the call sites.
struct Bindings {
  std::uintptr_t begin, end;
};
inline Bindings fortran_bindings[8];
inline std::size_t fortran_binding_count = 0;

class Call {
 public:
  Call(const detail::ConstantName& name, Caller caller) noexcept : name_(name), caller_(caller) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  template <class Function, class... Arguments>
  int run(Function function, Arguments... arguments) {
    const Timer timer(*this);  // An error handler may throw.
    return result_ = function(arguments...);
  }

  /// Only then are the arguments known to be valid, so that MPI can be asked about them.
  [[nodiscard]] bool succeeded() const noexcept { return result_ == MPI_SUCCESS; }
  [[nodiscard]] bool has_bytes_to_count() const noexcept {
    return traffic_ != nullptr && succeeded();
  }
  [[nodiscard]] bool is_traced() const noexcept;

  /// Null if the call is not recorded.
  [[nodiscard]] NodeTraffic* traffic() const noexcept { return traffic_; }

  void count(const Bytes& bytes) noexcept;

  /// For bytes that another call has counted, but that this one waits for.
  void waits_for(std::uint64_t bytes) noexcept { moved_ += bytes; }

  // The two ends of a point-to-point message. A `peer` is a rank of MPI_COMM_WORLD.
  void sends(int peer, int tag, std::uint64_t bytes) noexcept;
  void has_received(Ranks* ranks, const MPI_Status& status, std::uint64_t bytes) noexcept;

  /// Counts a blocking collective, and puts it into the timeline. `root` is negative if it has
  /// none.
  void meets(MPI_Comm comm, int root, const Bytes& bytes) noexcept;

 private:
  /// Out of line, since hundreds of wrappers use it.
  class Timer {
   public:
    explicit Timer(Call& call) noexcept;
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

   private:
    Call& call_;
  };

  const detail::ConstantName& name_;
  Caller caller_;
  detail::Node* node_ = nullptr;
  NodeTraffic* traffic_ = nullptr;
  detail::Interval time_{};  // Empty if the call was not timed.
  std::uint64_t sent_ = 0, moved_ = 0;
  int result_ = MPI_ERR_OTHER;
};

}  // namespace perfscope::mpi

#endif
