// A finding before it is worded. It is plain data, which keeps the rules quick to compile.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_CLAIM_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_CLAIM_HPP

#include <cstddef>
#include <cstring>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/units.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Each "{key}" in `evidence` stands for the next figure, and the key's ending gives its unit: see
/// `write_figure`. "{}" stands for `phrase`, which must outlive the claim.
struct Argument {
  const char* evidence = "";
  const char* advice = "";
  double figures[6]{};
  const char* phrase = "";
};

struct Claim {
  const char* rule = "";
  const Region* region = nullptr;  // The worst, or null for the whole run.
  std::size_t regions = 0;
  double stake = 0;  // Nanoseconds, in all of them.
  bool stake_is_gain = true;
  Argument argument;
};

/// A profile that was read from a file can hold any figures.
inline Duration as_duration(double nanoseconds) noexcept {
  return Duration(nanoseconds > 0 && nanoseconds < 9e18 ? __builtin_llround(nanoseconds) : 0);
}

inline void write_figure(Text& out, std::string_view key, double value) {
  if (iends_with(key, "_ns")) return write_duration(out, as_duration(value));
  if (iends_with(key, "share")) return write_percent(out, value);
  if (iends_with(key, "bytes")) return write_quantity(out, value, "B");
  if (iends_with(key, "bytes_per_second")) return write_quantity(out, value, "B/s");
  if (iends_with(key, "flops_per_second")) return write_quantity(out, value, "FLOP/s");
  out << Fixed{value, iends_with(key, "ratio") ? 2 : 0};
}

/// An argument's evidence in words, and the keys of its figures.
struct Evidence {
  explicit Evidence(const Argument& argument) {
    for (const char* next = argument.evidence; *next != '\0'; ++next) {
      if (*next != '{') {
        text << *next;
        continue;
      }
      const std::string_view key(next + 1, std::strcspn(next + 1, "}"));
      next += key.size() + 1;
      if (key.empty()) {
        text << printable(argument.phrase);
      } else {
        write_figure(text, key, argument.figures[count]);
        keys[count++] = key;
      }
    }
  }

  Text text;
  std::string_view keys[sizeof(Argument::figures) / sizeof(double)];
  std::size_t count = 0;
};

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
