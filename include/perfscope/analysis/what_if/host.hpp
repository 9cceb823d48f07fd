// The parts of a run that the host's cores and memory decide.

#ifndef PERFSCOPE_ANALYSIS_WHAT_IF_HOST_HPP
#define PERFSCOPE_ANALYSIS_WHAT_IF_HOST_HPP

#include <algorithm>
#include <optional>
#include <perfscope/analysis/what_if/awaited.hpp>
#include <perfscope/analysis/what_if/device.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::estimating {

inline constexpr double usual_bytes_per_second_of_a_thread = 10e9;

struct HostTime {
  double computing = 0;
  double streaming = 0;  // In regions that memory bandwidth limits.
};

inline bool is_streaming(const Subject& subject, std::optional<double> bytes_per_second,
                         double ranks) {
  if (subject.gpu != nullptr || subject.bytes <= 0) return false;
  const double threads_at_once = ratio(1, subject.elapsed_per_sum);
  const double limit = bytes_per_second ? *bytes_per_second * ranks
                                        : usual_bytes_per_second_of_a_thread * threads_at_once;
  return 1e9 * subject.bytes >= finding::saturated_share * limit * subject.wall;
}

inline HostTime split_host_time(const Inquiry& inquiry, const Awaited& awaited,
                                std::optional<double> bytes_per_second) {
  // A fence may be how the host waits for the work that events timed.
  double waiting = std::max(device_time_after({}, inquiry), awaited.anything) + awaited.kernels +
                   awaited.link + awaited.device_copies;
  double off_the_program = 0;  // Asleep, preempted or in the kernel.
  double streaming = 0;
  for (const Subject& subject : inquiry.subjects) {
    if (subject.kind == Kind::mpi) {
      // Waiting for a late rank shrinks with that rank's work.
      waiting += subject.per_rank != nullptr ? real(subject.per_rank->min_self) : subject.own;
    } else if (part_of(subject, false) == nullptr &&
               is_streaming(subject, bytes_per_second, inquiry.ranks)) {
      streaming += subject.own;
    }
    if (subject.system != nullptr && subject.parent->system == nullptr) {
      off_the_program +=
          (real(subject.system->time) - real(subject.system->user_time)) * subject.elapsed_per_sum;
    }
  }
  // Waiting may be done asleep, so the two do not add up.
  const double working = std::max(0.0, inquiry.run - std::max(waiting, off_the_program));
  streaming = std::min(streaming, working);
  return {working - streaming, streaming};
}

}  // namespace detail::estimating

PERFSCOPE_END_NAMESPACE

#endif
