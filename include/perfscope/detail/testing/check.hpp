#ifndef PERFSCOPE_DETAIL_TESTING_CHECK_HPP
#define PERFSCOPE_DETAIL_TESTING_CHECK_HPP

#include <ostream>
#include <perfscope/analysis/statistics/verdict.hpp>
#include <string>

PERFSCOPE_BEGIN_NAMESPACE

struct [[nodiscard]] Check {
  Verdict verdict = Verdict::fail;
  std::string message;  ///< The figures behind the verdict, whatever it is.

  operator bool() const noexcept {  // NOLINT(google-explicit-constructor)
    return verdict == Verdict::pass;
  }
};

// Test frameworks find these, and so show the message of a check that did not pass.
inline std::ostream& operator<<(std::ostream& out, Verdict verdict) {
  return out << to_string(verdict);
}
inline std::ostream& operator<<(std::ostream& out, const Check& check) {
  return out << check.verdict << ": " << check.message;
}

namespace detail {
inline Check refusal(const std::string& reason) {
  return {Verdict::fail, "not compared, as " + reason};
}
}  // namespace detail

PERFSCOPE_END_NAMESPACE

#endif
