#ifndef PERFSCOPE_DETAIL_TESTING_FIGURE_HPP
#define PERFSCOPE_DETAIL_TESTING_FIGURE_HPP

#include <optional>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/wording.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <string>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

/// One number from a profile, ready to be held to a bound. If it was not measured, every check on
/// it fails.
template <class T>
class [[nodiscard]] Figure {
 public:
  /// `statement` says what the value is, or why there is none. A failure shows `evidence` too.
  Figure(std::optional<T> value, std::string statement, std::string evidence)
      : value_(value), statement_(std::move(statement)), evidence_(std::move(evidence)) {}

  Check equals(T wanted) const { return judge(value_ && *value_ == wanted, "", wanted); }
  Check at_most(T bound) const { return judge(value_ && *value_ <= bound, "at most ", bound); }
  Check at_least(T bound) const { return judge(value_ && bound <= *value_, "at least ", bound); }

  [[nodiscard]] const std::optional<T>& value() const noexcept { return value_; }
  [[nodiscard]] const std::string& statement() const noexcept { return statement_; }

 private:
  Check judge(bool holds, const char* relation, T bound) const {
    const std::string line =
        detail::concatenate(statement_, "; expected ", relation, detail::worded(bound));
    return holds ? Check{Verdict::pass, line} : Check{Verdict::fail, line + "\n\n" + evidence_};
  }

  std::optional<T> value_;
  std::string statement_;
  std::string evidence_;
};

PERFSCOPE_END_NAMESPACE

#endif
