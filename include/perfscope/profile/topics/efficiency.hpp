// The efficiencies of the POP model. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_PROFILE_TOPICS_EFFICIENCY_HPP
#define PERFSCOPE_PROFILE_TOPICS_EFFICIENCY_HPP

#include <algorithm>
#include <cstdint>
#include <optional>
#include <perfscope/profile/topic.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// What the efficiencies are made of. Time is useful unless it is in MPI, or a thread of an OpenMP
/// team waits or is idle.
struct Useful {
  Duration sum{};  ///< Over all threads and ranks.
  std::uint64_t threads = 0;
  Duration most{};  ///< Of any one thread.
  Duration wall{};  ///< Of the slowest rank, without MPI's start-up.
  Duration sum_of_walls{};
  std::optional<Duration> serial;  ///< Outside parallel constructs, summed over ranks.
};

struct Efficiency {
  explicit Efficiency(const Useful& useful) noexcept
      : load_balance(fraction(quotient(useful.sum, useful.threads), useful.most)),
        communication(fraction(useful.most, useful.wall)),
        parallel(load_balance * communication) {
    if (useful.serial) serial_share = fraction(useful.serial, useful.sum_of_walls);
  }

  double load_balance, communication, parallel;
  std::optional<double> serial_share;

 private:
  static double fraction(Quantity part, Quantity whole) noexcept {
    return whole.value > 0 ? std::min(quotient(part, whole).value, 1.0) : 1;
  }
};

template <>
struct Fields<Useful> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... useful) {
    visit("sum_ns", useful.sum..., By{Merge::sum});
    visit("threads", useful.threads..., By{Merge::sum});
    visit("most_ns", useful.most..., By{Merge::max});
    visit("wall_ns", useful.wall..., By{Merge::max});
    visit("sum_of_walls_ns", useful.sum_of_walls..., By{Merge::sum});
    visit("serial_ns", useful.serial..., By{Merge::sum, Presence::if_set});
  }
};

template <>
struct Fields<Efficiency> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... efficiency) {
    visit("parallel", efficiency.parallel...);
    visit("load_balance", efficiency.load_balance...);
    visit("communication", efficiency.communication...);
    visit("serial_share", efficiency.serial_share..., Presence::if_set);
  }
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
