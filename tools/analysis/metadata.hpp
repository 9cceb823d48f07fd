#ifndef PERFSCOPE_TOOLS_ANALYSIS_METADATA_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_METADATA_HPP

#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace perfscope::tool {

/// Empty if there is no such key.
inline std::string text_of(const std::vector<Metadatum>& metadata, std::string_view key) {
  detail::Text text;
  for (const Metadatum& each : metadata) {
    if (each.key != key) continue;
    each.value.visit([&text](const auto& held) {
      if constexpr (std::is_same_v<decltype(held), const bool&>) {
        text << (held ? "true" : "false");
      } else {
        text << held;
      }
    });
    break;
  }
  return text.take();
}

inline std::string listed(const std::set<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list.append(list.empty() ? "" : ", ") += text;
  return list;
}

/// What a run says under `key`, or nothing. Where ranks differ it is the greatest value, and "gpu"
/// stands for the names of the devices.
inline std::string metadata_text(const Profile& profile, std::string_view key) {
  std::string text = text_of(profile.metadata, key);
  if (text.empty()) text = text_of(profile.metadata_max, key);
  if (!text.empty() || key != "gpu") return text;
  std::set<std::string> names;
  for (const Device& device : profile.devices) names.insert(device.name);
  return listed(names);
}

}  // namespace perfscope::tool

#endif
