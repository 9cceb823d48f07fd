// A profile's metadata, and a region's tags.

#ifndef PERFSCOPE_PROFILE_LABELS_HPP
#define PERFSCOPE_PROFILE_LABELS_HPP

#include <cstdint>
#include <optional>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// The value under `key`, added if need be.
inline Value& metadatum(std::vector<Metadatum>& metadata, std::string_view key) {
  for (Metadatum& each : metadata) {
    if (each.key == key) return each.value;
  }
  Metadatum& added = metadata.emplace_back();
  added.key = key;
  return added.value;
}

/// A count such as "rank", which the program may have set as a signed number.
inline std::optional<std::uint64_t> metadata_count(const Profile& profile,
                                                   std::string_view key) noexcept {
  if (const auto* count = profile.find_metadata<std::uint64_t>(key)) return *count;
  const auto* const count = profile.find_metadata<std::int64_t>(key);
  if (count == nullptr || *count < 0) return std::nullopt;
  return static_cast<std::uint64_t>(*count);
}

PERFSCOPE_ALWAYS_INLINE bool is_empty(const Profile& profile) noexcept {
  return profile.regions.empty() && profile.extras.content == nullptr;
}

/// How a partial profile's notes on its cause, and on an open region, begin.
inline constexpr std::string_view partial_note = "This profile is partial";
inline constexpr std::string_view open_region_note = "It was in ";

/// Sets `key` unless the program has set it or `text` is empty.
inline void add_default(std::vector<Metadatum>& metadata, std::string_view key,
                        std::string_view text) {
  for (const Metadatum& each : metadata) {
    if (each.key == key) return;
  }
  if (!text.empty()) metadatum(metadata, key).set(text);
}

/// Where a region's calls differ in a tag, it lists each value once: "OpenMP, Serial".
inline void add_to_tag(Region& region, std::string_view key, std::string_view value) {
  const std::string_view known = region.tag(key);
  if (concatenate(", ", known, ", ").find(concatenate(", ", value, ", ")) != std::string::npos)
    return;
  const std::string all = concatenate(known, known.empty() ? "" : ", ", value);
  metadatum(region.tags, key).set(all);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
