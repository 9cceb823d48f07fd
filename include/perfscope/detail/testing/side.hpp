// Times calls of a user's callable.

#ifndef PERFSCOPE_DETAIL_TESTING_SIDE_HPP
#define PERFSCOPE_DETAIL_TESTING_SIDE_HPP

#include <cstdint>
#include <functional>
#include <memory>
#include <perfscope/detail/process/control.hpp>
#include <perfscope/detail/testing/setup.hpp>
#include <perfscope/detail/testing/stopwatch.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <string>
#include <type_traits>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Makes the compiler assume that `object` is read and changed here.
template <class T>
void keep(T& object) noexcept {
  asm volatile("" : : "r"(std::addressof(object)) : "memory");
}

template <class Work, class... Arguments>
Time time_calls(const Stopwatch& stopwatch, std::uint64_t calls, Work& work,
                Arguments&... arguments) {
  wait_for_devices();
  return stopwatch.time([&] {
    for (std::uint64_t call = 0; call < calls; ++call) {
      keep(work);
      (keep(arguments), ...);
      if constexpr (std::is_void_v<decltype(work(arguments...))>) {
        work(arguments...);
      } else {
        auto&& result = work(arguments...);
        keep(result);
      }
    }
    wait_for_devices();
  });
}

template <class Work, class... Arguments>
Time time_one_call_after_setup(const Stopwatch& stopwatch, Work& both, Arguments&... arguments) {
  const auto set_up = [&]() -> decltype(auto) {
    const Measurement unreported(false);
    return both.set_up(arguments...);
  };
  if constexpr (std::is_void_v<decltype(set_up())>) {
    set_up();
    return time_calls(stopwatch, 1, both.work, arguments...);
  } else {
    auto&& state = set_up();
    return time_calls(stopwatch, 1, both.work, state);
  }
}

template <class>
inline constexpr bool has_setup = false;
template <class SetUp, class Work>
inline constexpr bool has_setup<WithSetup<SetUp, Work>> = true;

/// One of the things that are compared.
struct Side {
  /// It refers to `work`, and copies `arguments`.
  template <class Work, class... Arguments>
  Side(std::string label, Work& work, Arguments... arguments)
      : name(std::move(label)),
        time([&work, arguments...](const Stopwatch& stopwatch, std::uint64_t calls) {
          if constexpr (has_setup<std::remove_const_t<Work>>) {
            Time sum{};
            while (calls-- > 0) sum += time_one_call_after_setup(stopwatch, work, arguments...);
            return sum;
          } else {
            return time_calls(stopwatch, calls, work, arguments...);
          }
        }) {}

  std::string name;
  std::function<Time(const Stopwatch&, std::uint64_t calls)> time;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
