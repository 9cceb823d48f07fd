#ifndef PERFSCOPE_TOOLS_ANALYSIS_IDENTITY_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_IDENTITY_HPP

#include <cstddef>
#include <optional>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/index.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

namespace perfscope::tool {

/// What makes regions of different profiles the same.
struct Identity {
  std::optional<std::size_t> parent;
  std::string name;
  Kind kind = Kind::host;
  std::optional<Direction> direction;
};

/// Numbers identities in the order that it first meets them.
class Identities {
 public:
  std::size_t id_of(const Region& region, std::optional<std::size_t> parent) {
    const auto is_same = [&](std::size_t id) {
      const Identity& known = list_[id];
      return known.parent == parent && known.name == region.name && known.kind == region.kind &&
             known.direction == region.direction;
    };
    const std::size_t id =
        index_.find_or_add(detail::mix(detail::hash(region.name), parent.value_or(0)), is_same);
    if (id == list_.size()) list_.push_back({parent, region.name, region.kind, region.direction});
    return id;
  }

  [[nodiscard]] const std::vector<Identity>& list() const { return list_; }

 private:
  std::vector<Identity> list_;
  detail::Index index_;
};

}  // namespace perfscope::tool

#endif
