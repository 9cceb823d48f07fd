// How figures and parts of a profile appear in messages.

#ifndef PERFSCOPE_DETAIL_TESTING_MESSAGES_HPP
#define PERFSCOPE_DETAIL_TESTING_MESSAGES_HPP

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <perfscope/analysis/statistics.hpp>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/exporters/text.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline std::string worded(std::uint64_t count) { return concatenate(count); }
inline std::string worded(std::int64_t count) { return concatenate(count); }
inline std::string worded(Percent percent) { return concatenate(three_digits(percent.value), '%'); }

inline std::string worded(Time time) {
  if (time < Time(100)) return concatenate(three_digits(time.count()), " ns");
  Text text;
  write_duration(text,
                 time < Duration::max() ? Duration(std::llround(time.count())) : Duration::max());
  return text.take();
}

/// As it would be written in a check: {"solve", "assemble"}.
inline std::string worded(const analysis::Names& names) {
  Text text;
  for (const std::string_view name : names)
    text << (text.view().empty() ? "" : ", ") << quoted(name);
  return concatenate('{', text.view(), '}');
}

inline std::string worded_factor(double factor) {
  return concatenate(Fixed{factor, factor < 0.1 ? 5 : factor < 10 ? 3 : 1}, 'x');
}

inline std::string worded(const statistics::Ratio& ratio) {
  if (!ratio.estimate) return "an unknown multiple";
  return concatenate(worded_factor(*ratio.estimate), " (interval ", worded_factor(ratio.low),
                     " to ", ratio.high ? worded_factor(*ratio.high) : "unbounded", ')');
}

inline std::string worded(Order order) {
  Text text;
  const auto factor = [&text](const char* base, double power) {
    if (power == 0) return;
    text << (text.view().empty() ? "" : " ") << base;
    if (power != 1) text << '^' << power;
  };
  factor("n", order.power);
  factor(order.log_power == 1 ? "log n" : "(log n)", order.log_power);
  return concatenate("O(", text.view().empty() ? "1" : text.view(), ')');
}

/// The report, folded to a size that suits a message.
inline std::string short_report(const Profile& profile) {
  TextLayout layout;
  layout.max_regions = 20;
  layout.longest_name = 60;
  Text text;
  write_text(profile, layout, text);
  return text.take();
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
