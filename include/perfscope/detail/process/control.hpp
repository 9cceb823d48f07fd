// What a program does with the recording as a whole. All of it is safe from any thread at any time.

#ifndef PERFSCOPE_DETAIL_PROCESS_CONTROL_HPP
#define PERFSCOPE_DETAIL_PROCESS_CONTROL_HPP

#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/detail/config/config.hpp>
#include <perfscope/profile/profile.hpp>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

/// Replaces the settings given earlier. Environment variables win.
PERFSCOPE_API void configure(const Config& config) noexcept;

/// Everything recorded since the start or the last `reset()`, open scopes included.
[[nodiscard]] PERFSCOPE_API Profile snapshot() noexcept;

/// Forgets what was recorded. Open scopes start afresh; metadata stays.
PERFSCOPE_API void reset() noexcept;

/// Writes to `stderr`, `stdout`, or a path whose extension picks the format.
PERFSCOPE_API Status write(const Profile& profile, detail::TextView destination) noexcept;

/// Writes the configured outputs now. They are written again at exit.
PERFSCOPE_API Status flush() noexcept;

namespace detail {

// Defined in entry_points.hpp.
PERFSCOPE_API Node* begin_measurement(bool afresh, long& slack) noexcept;
PERFSCOPE_API void end_measurement(Node& top, long slack) noexcept;
PERFSCOPE_API Profile read_measurement(Node* top) noexcept;
/// Waits until the work of every GPU scope so far is done, and has been read.
PERFSCOPE_API void wait_for_devices() noexcept;

/// What is recorded under one of these stays out of the process's profile.
class Measurement {
 public:
  /// One that will not be read need not forget the one before.
  explicit Measurement(bool to_be_read) noexcept
      : top_(begin_measurement(to_be_read, slack_)), open_(top_) {}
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
    if (open_ != nullptr) end_measurement(*std::exchange(open_, nullptr), slack_);
  }

  long slack_ = 0;
  Node* top_;  // Null while recording is off.
  Node* open_;
};

}  // namespace detail

/// The profile of one call of `work`, with paths that start at its outermost scopes. It includes
/// the threads that it starts, OpenMP workers, threads that were handed a `Parent`, and GPU work,
/// which it waits for.
template <class Work>
[[nodiscard]] Profile measure(Work&& work) {
  detail::Measurement measurement(true);
  std::forward<Work>(work)();
  return measurement.read();
}

PERFSCOPE_END_NAMESPACE

#endif
