#ifndef PERFSCOPE_ANALYSIS_STATISTICS_VERDICT_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_VERDICT_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE

enum class Verdict : std::uint8_t { pass, fail, inconclusive };

constexpr std::string_view to_string(Verdict verdict) noexcept {
  switch (verdict) {
    case Verdict::pass: return "pass";
    case Verdict::fail: return "fail";
    case Verdict::inconclusive: return "inconclusive";
  }
  return {};
}

PERFSCOPE_END_NAMESPACE

#endif
