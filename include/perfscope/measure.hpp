// Profiles one piece of code on its own.

#ifndef PERFSCOPE_MEASURE_HPP
#define PERFSCOPE_MEASURE_HPP

#include <perfscope/profile.hpp>
#include <perfscope/recorder/hot_path.hpp>
#include <perfscope/support/macros.hpp>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

// Defined in session/measure.hpp.
PERFSCOPE_API Node* begin_measurement(bool afresh) noexcept;
PERFSCOPE_API Profile read_measurement(Node* top) noexcept;
/// Waits until the work of every GPU scope so far is done, and has been read.
PERFSCOPE_API void wait_for_devices() noexcept;

/// What is recorded under one of these stays out of the process's profile.
class Measurement {
 public:
  /// One that will not be read need not forget the one before.
  explicit Measurement(bool to_be_read) noexcept
      : top_(begin_measurement(to_be_read)), open_(top_) {}
  Measurement(const Measurement&) = delete;
  Measurement& operator=(const Measurement&) = delete;
  ~Measurement() { end(); }

  /// Waits for GPU work, and ends the measurement.
  [[nodiscard]] Profile read() noexcept {
    wait_for_devices();
    end();
    return read_measurement(top_);
  }

 private:
  void end() noexcept {
    if (open_ != nullptr) leave(*std::exchange(open_, nullptr));
  }

  Node* top_;  // Null while recording is off.
  Node* open_;
};

}  // namespace detail

/// The profile of one call of `work`, with paths that start at its outermost scopes. It includes
/// OpenMP workers, threads that were handed a `Parent`, and GPU work, which it waits for.
template <class Work>
[[nodiscard]] Profile measure(Work&& work) {
  detail::Measurement measurement(true);
  std::forward<Work>(work)();
  return measurement.read();
}

PERFSCOPE_END_NAMESPACE

#endif
