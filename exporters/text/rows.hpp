// Chooses the rows of the text report, folding a large tree to its longest regions.
#ifndef PERFSCOPE_EXPORTERS_TEXT_ROWS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_ROWS_HPP

#include <cstddef>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/subtree_totals.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// A region, or, with no `region`, the children of one that were folded away.
struct Row {
  const Region* region = nullptr;
  std::size_t depth = 0;
  bool has_children = false;
  std::size_t folded = 0;
  Duration folded_time{};
  const SubtreeTotals* beneath = nullptr;
};

struct Ranked {
  static bool heavier(const Ranked& a, const Ranked& b) noexcept {
    return a.weight != b.weight ? a.weight > b.weight : a.id < b.id;
  }
  Duration::rep weight;
  std::size_t id;
};

/// Marks the `most` longest regions. A parent weighs at least as much as any of its children.
inline void mark_longest(const std::vector<Region>& regions, std::size_t most, Array<bool>& marks) {
  Array<Ranked> ranking(regions.size());
  for (std::size_t id = regions.size(); id-- > 0;) {
    Duration::rep weight = host_time(regions[id]).count();
    if (regions[id].device) weight += regions[id].device->total.count();
    if (ranking[id].weight > weight) weight = ranking[id].weight;
    ranking[id] = {weight, id};
    Duration::rep& above = ranking[regions[id].parent.value_or(id)].weight;
    if (weight > above) above = weight;
  }
  sort<&Ranked::heavier>(ranking);
  for (std::size_t i = 0; i < most && i < ranking.size(); ++i) marks[ranking[i].id] = true;
}

inline void choose_rows(const std::vector<Region>& regions, std::size_t most, Array<Row>& rows) {
  Array<bool> shown(regions.size());
  mark_longest(regions, most, shown);
  Array<Row> folds(1);  // One for each ancestor of the region at hand, which it points to.
  const auto close_fold = [&] {
    Row fold = folds.back();
    folds.pop_back();
    fold.region = nullptr;
    if (fold.folded > 0) rows.push_back(fold);
  };
  for (std::size_t id = 0; id < regions.size(); ++id) {
    const Region& region = regions[id];
    if (region.parent && !shown[*region.parent]) continue;
    const Region* const parent = region.parent ? &regions[*region.parent] : nullptr;
    while (folds.size() > 1 && folds.back().region != parent) close_fold();
    if (shown[id]) {
      const bool has_children = id + 1 < regions.size() && regions[id + 1].parent == id;
      rows.push_back({&region, folds.size() - 1, has_children});
      folds.push_back({&region, folds.size()});
    } else {
      ++folds.back().folded;
      folds.back().folded_time += host_time(region);
    }
  }
  while (folds.size() > 0) close_fold();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
