// GoogleTest assertions on a Check. An inconclusive one marks the test as skipped.
#ifndef PERFSCOPE_GTEST_HPP
#define PERFSCOPE_GTEST_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <gtest/gtest.h>

#include <optional>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/testing.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE

/// Makes an inconclusive check a failure. PERFSCOPE_FAIL_INCONCLUSIVE in the environment wins.
inline bool fail_inconclusive = false;

namespace detail {

inline bool inconclusive_is_failure() {
  const std::string_view setting = environment("PERFSCOPE_FAIL_INCONCLUSIVE");
  const std::optional<bool> wanted = parse_switch(setting);
  if (!wanted && !setting.empty())
    log_line(concatenate("PERFSCOPE_FAIL_INCONCLUSIVE takes 0 or 1, not ", quoted(setting), '.'));
  return wanted.value_or(fail_inconclusive);
}

inline ::testing::TestPartResult::Type gtest_result(const Check& check,
                                                    ::testing::TestPartResult::Type failure) {
  const bool skip = check.verdict == Verdict::inconclusive && !inconclusive_is_failure();
  return skip ? ::testing::TestPartResult::kSkip : failure;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

// Built as GoogleTest's own are, so that `<<` adds to the message.
#define PERFSCOPE_GTEST_CHECK(leave, failure, ...)              \
  GTEST_AMBIGUOUS_ELSE_BLOCKER_                                 \
  if (const ::perfscope::Check perfscope_check = (__VA_ARGS__)) \
    ;                                                           \
  else                                                          \
    leave GTEST_MESSAGE_(                                       \
        ::testing::PrintToString(perfscope_check).c_str(),      \
        ::perfscope::detail::gtest_result(perfscope_check, ::testing::TestPartResult::failure))

/// The test goes on, whatever the verdict.
#define PERFSCOPE_EXPECT(...) PERFSCOPE_GTEST_CHECK(, kNonFatalFailure, __VA_ARGS__)

/// Returns from the function unless the check passes.
#define PERFSCOPE_ASSERT(...) PERFSCOPE_GTEST_CHECK(return, kFatalFailure, __VA_ARGS__)

#include <perfscope/detail/base/restore_macros.inc>

#endif
