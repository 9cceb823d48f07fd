// One call of an MPI function, timed under the current scope, and the bytes that it moves.

#ifndef PERFSCOPE_PLUGINS_MPI_CALL_HPP
#define PERFSCOPE_PLUGINS_MPI_CALL_HPP

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/record/extension.hpp>

namespace perfscope::mpi {

// The bytes that MPI calls move, kept with their nodes.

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

// One call of an MPI function, timed under the current scope.

class Call {
 public:
  explicit Call(const detail::ConstantName& name) noexcept : name_(name) {}

  template <class Function, class... Arguments>
  int run(Function function, Arguments... arguments) {
    const Timer timer(*this);  // An error handler may throw.
    return result_ = function(arguments...);
  }

  /// Only then are the arguments known to be valid, so that MPI can be asked about them.
  [[nodiscard]] bool succeeded() const noexcept { return result_ == MPI_SUCCESS; }
  [[nodiscard]] bool has_bytes_to_count() const noexcept { return node_ != nullptr && succeeded(); }

  /// Null if the call is not recorded.
  [[nodiscard]] Traffic* traffic() const noexcept;

  void count(const Bytes& bytes) const noexcept {
    Traffic* const own = traffic();
    if (own != nullptr && bytes.sent) own->sent.add(*bytes.sent);
    if (own != nullptr && bytes.received) own->received.add(*bytes.received);
  }

 private:
  /// Out of line, since hundreds of wrappers use it.
  class Timer {
   public:
    explicit Timer(Call& call) noexcept;
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

   private:
    detail::Node* node_;
  };

  const detail::ConstantName& name_;
  detail::Node* node_ = nullptr;
  int result_ = MPI_ERR_OTHER;
};

}  // namespace perfscope::mpi

#endif
