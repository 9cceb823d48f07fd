// Merges the files of one job's ranks, and says where those of a job that was cut short were.

#ifndef PERFSCOPE_TOOLS_INPUT_JOB_HPP
#define PERFSCOPE_TOOLS_INPUT_JOB_HPP

#include <algorithm>
#include <map>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/profile/labels.hpp>
#include <set>
#include <string>

#include "analysis.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

/// A merged file from version 0.2 may have only the note, and not the metadata.
inline bool is_partial(const Profile& profile) {
  return metadata_text(profile, "partial") == "true" ||
         std::any_of(profile.notes.begin(), profile.notes.end(), [](const std::string& note) {
           return note.find(detail::partial_note) != std::string::npos;
         });
}

/// Equal for the files of one launch of several ranks. Empty for a process on its own.
inline std::string job_of(const Profile& profile) {
  const std::string ranks = metadata_text(profile, "ranks");
  if (ranks == "1" || metadata_text(profile, "rank").empty()) return {};
  return fmt::format("{}/{}/{}", metadata_text(profile, "job_id"),
                     metadata_text(profile, "launch_id"), ranks);
}

/// As in "0-3, 7".
inline std::string as_ranges(const std::set<std::uint64_t>& ranks) {
  constexpr std::size_t most = 8;
  std::string text;
  std::size_t ranges = 0;
  for (auto first = ranks.begin(); first != ranks.end(); ++first) {
    if (++ranges > most) return text + ", ...";
    text += fmt::format("{}{}", text.empty() ? "" : ", ", *first);
    const std::uint64_t start = *first;
    while (std::next(first) != ranks.end() && *std::next(first) == *first + 1) ++first;
    if (*first != start) text += fmt::format("-{}", *first);
  }
  return text;
}

/// Holds two profiles at a time, however many it is given.
class Job {
 public:
  void add(Profile&& profile) {
    const std::optional<std::uint64_t> rank = detail::metadata_count(profile, "rank");
    if (profile.merged_ranks == 0 && !ranks_.insert(rank.value_or(0)).second) repeats_a_rank = true;
    const bool is_cut_short = is_partial(profile);
    is_partial_ = is_partial_ || is_cut_short;
    if (rank && !job_of(profile).empty())
      places_[is_cut_short ? take_place(profile) : "had ended"].insert(*rank);
    merged_ = ++files == 1 ? std::move(profile) : merge(std::move(merged_), std::move(profile));
  }

  [[nodiscard]] std::uint64_t ranks() const {
    return std::max<std::uint64_t>(merged_.merged_ranks, files > 0 ? 1 : 0);
  }

  [[nodiscard]] Profile finish() && {
    constexpr std::size_t most = 20;
    if (!is_partial_) return std::move(merged_);
    detail::metadatum(merged_.metadata, "partial").set(true);
    // The odd ones out come first, since the others are likely to be waiting for those.
    std::multimap<std::size_t, std::string> lines;
    for (const auto& [place, ranks] : places_) {
      lines.emplace(ranks.size(), ranks.size() == 1
                                      ? fmt::format("Rank {} {}.", *ranks.begin(), place)
                                      : fmt::format("Each of {} ranks ({}) {}.", ranks.size(),
                                                    as_ranges(ranks), place));
    }
    std::size_t count = 0;
    for (auto& [size, line] : lines) {
      if (++count <= most || count == lines.size()) merged_.notes.push_back(std::move(line));
    }
    if (count > most + 1)
      merged_.notes.push_back(
          fmt::format("The other ranks were in {} more places.", count - most - 1));
    return std::move(merged_);
  }

  std::size_t files = 0;
  bool repeats_a_rank = false;

 private:
  /// Takes the notes on its open regions out of a rank's profile.
  static std::string take_place(Profile& profile) {
    std::string place;
    const auto names_a_region = [&place](const std::string& note) {
      const std::size_t start = detail::open_region_note.size();
      if (note.compare(0, start, detail::open_region_note) != 0) return false;
      place +=
          (place.empty() ? "was in " : " and in ") + note.substr(start, note.size() - start - 1);
      return true;
    };
    profile.notes.erase(std::remove_if(profile.notes.begin(), profile.notes.end(), names_a_region),
                        profile.notes.end());
    return place.empty() ? "was outside any region" : place;
  }

  Profile merged_;
  std::set<std::uint64_t> ranks_;
  std::map<std::string, std::set<std::uint64_t>> places_;
  bool is_partial_ = false;
};

}  // namespace perfscope::tool

#endif
