// Several runs laid over one tree, each reduced to a few figures for each region.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_ALIGNMENT_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_ALIGNMENT_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <perfscope/profile/profile.hpp>
#include <set>
#include <string>
#include <vector>

#include "analysis/bigger_gpu.hpp"
#include "analysis/identity.hpp"
#include "analysis/metadata.hpp"
#include "analysis/time.hpp"
#include "analysis/tree.hpp"

namespace perfscope::tool {

struct Measurement {
  bool present = false;
  double time = 0;
  std::uint64_t calls = 0;
  double variation = 0;  ///< The deviation of a call after the first, over the mean call.
  Clock clock = Clock::host;
};

struct Run {
  [[nodiscard]] Measurement operator[](std::size_t id) const {
    return id < regions.size() ? regions[id] : Measurement{};
  }

  std::vector<Measurement> regions;
  std::string cpu;
  std::string gpu;
  GpuUse gpu_use;
};

using Runs = std::vector<Run>;

inline double mean_time(const Runs& runs, std::size_t id) {
  double sum = 0;
  for (const Run& run : runs) sum += run[id].time;
  return sum / static_cast<double>(runs.size());
}

inline bool any_has(const Runs& runs, std::size_t id) {
  return std::any_of(runs.begin(), runs.end(), [id](const Run& run) { return run[id].present; });
}

/// Of the runs on both sides that have the region.
inline std::set<Clock> clocks_of(const Runs& a, const Runs& b, std::size_t id) {
  std::set<Clock> clocks;
  for (const Runs* side : {&a, &b}) {
    for (const Run& run : *side) {
      if (run[id].present) clocks.insert(run[id].clock);
    }
  }
  return clocks;
}

inline bool clocks_differ(const Runs& a, const Runs& b, std::size_t id) {
  return clocks_of(a, b, id).size() > 1;
}

/// The first call is left out, since a warm-up is not noise.
inline double variation_of(const Times& times) {
  if (times.calls < 3 || times.total.count() == 0) return 0;
  const auto calls = static_cast<double>(times.calls);
  const double mean = nanoseconds(times.total) / calls;
  const double squares = calls * std::pow(nanoseconds(times.stddev), 2) -
                         calls / (calls - 1) * std::pow(nanoseconds(times.first) - mean, 2);
  return std::sqrt(std::max(squares, 0.0) / (calls - 2)) / mean;
}

/// The union of the runs' trees, under one more region that stands for the whole run.
class Alignment {
 public:
  static constexpr std::size_t whole_run = 0;

  Alignment() {
    Region top;
    top.name = "(whole run)";
    identities_.id_of(top, std::nullopt);
  }

  Run add(const Profile& profile) {
    Run run{{{true, nanoseconds(profile.elapsed), 1}},
            metadata_text(profile, "cpu"),
            metadata_text(profile, "gpu"),
            gpu_use_of(profile)};
    Ids ids;
    for (const Region& region : profile.regions) {
      ids.push_back(identities_.id_of(region, region.parent ? ids[*region.parent] : whole_run));
      run.regions.resize(regions().size());
      Measurement& own = run.regions[ids.back()];
      own = {true, own.time + time_of(region), own.calls + region.calls,
             variation_of(region.device ? *region.device : region.host), clock_of(region)};
    }
    return run;
  }

  /// Parents come before their children.
  [[nodiscard]] const std::vector<Identity>& regions() const { return identities_.list(); }

  /// Each region's amount, less its children's.
  [[nodiscard]] std::vector<double> own_parts(const std::vector<double>& amounts) const {
    std::vector<double> own = amounts;
    for (std::size_t id = 1; id < amounts.size(); ++id) {
      if (regions()[id].kind != Kind::section) own[*regions()[id].parent] -= amounts[id];
    }
    return own;
  }

 private:
  Identities identities_;
};

}  // namespace perfscope::tool

#endif
