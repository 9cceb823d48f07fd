#ifndef PERFSCOPE_RECORDER_DECLARED_WORK_HPP
#define PERFSCOPE_RECORDER_DECLARED_WORK_HPP

#include <cstddef>
#include <optional>
#include <perfscope/recorder/node.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A node's flops, bytes and items. A team may add to its forker's scope, so any thread writes
/// here.
class DeclaredWork {
 public:
  DeclaredWork() noexcept { clear(); }

  void add(Amount amount, double value) noexcept {
    Shared<double>& sum = sums_[static_cast<std::size_t>(amount)];
    double seen = sum.get();
    while (!sum.replace(seen, seen < 0 ? value : seen + value)) seen = sum.get();
  }

  [[nodiscard]] std::optional<double> get(Amount amount) const noexcept {
    const double sum = sums_[static_cast<std::size_t>(amount)].get();
    return sum < 0 ? std::nullopt : std::optional(sum);
  }

  void clear() noexcept {
    for (Shared<double>& sum : sums_) sum.set(undeclared);
  }

 private:
  static constexpr double undeclared = -1;
  Shared<double> sums_[3];
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
