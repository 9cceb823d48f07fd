// Applies every rule to a profile, and ranks what they claim.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_HPP

#include <cstddef>
#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/pageable_copies.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::finding {

struct Rule {
  const char* name;
  void (*examine)(Inquiry&, Subject&);
  double least_share;         // Of the run, below which its stake is not worth the reader's time.
  bool stake_is_gain = true;  // If not, it only says how much time the finding is about.
};

// A new rule is a file in findings/, a line here, and a row in docs/findings.md.
PERFSCOPE_TABLE Rule rules[] = {
    {"pageable_copies", &pageable_copies, 0.05},
};

/// The few claims that matter most, in order.
class Ranking {
 public:
  PERFSCOPE_COLD explicit Ranking(const Profile& profile) {
    constexpr double shortest_run = 50e6;
    constexpr double least_stake = 10e6;
    if (real(profile.elapsed) < shortest_run) return;
    Inquiry inquiry(profile);
    for (const Rule& rule : rules) {
      Claim& claim = inquiry.apply(rule.examine);
      claim.rule = rule.name;
      claim.stake_is_gain = rule.stake_is_gain;
      if (claim.stake >= greater(least_stake, rule.least_share * inquiry.run)) insert(claim);
    }
  }

  [[nodiscard]] const Claim* begin() const noexcept { return claims_; }
  [[nodiscard]] const Claim* end() const noexcept { return claims_ + size_; }

 private:
  static constexpr std::size_t most = 5;

  PERFSCOPE_COLD void insert(const Claim& claim) noexcept {
    std::size_t place = size_;
    for (; place > 0 && claim.stake_is_gain; --place) {
      const Claim& above = claims_[place - 1];
      if (above.stake_is_gain && above.stake >= claim.stake) break;
      claims_[place] = above;
    }
    claims_[place] = claim;
    if (size_ < most) ++size_;
  }

  Claim claims_[most + 1];  // The last is for the one that drops out.
  std::size_t size_ = 0;
};

}  // namespace detail::finding
PERFSCOPE_END_NAMESPACE

#endif
