// The ids and names of Caliper's format.

#ifndef PERFSCOPE_EXPORTERS_CALIPER_FORMAT_HPP
#define PERFSCOPE_EXPORTERS_CALIPER_FORMAT_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/index.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace cali {

using Id = std::uint64_t;

// Nodes that every reader has built in.
inline constexpr Id int_type = 1, uint_type = 2, string_type = 3, double_type = 5, bool_type = 6;
inline constexpr Id name_attribute = 8, properties_attribute = 10, first_free_id = 12;
inline constexpr Id no_parent = ~Id{0};

// Properties of attributes, as bit masks.
inline constexpr const char* annotation = "64";
inline constexpr const char* nested = "276";
inline constexpr const char* metric = "2113";
inline constexpr const char* global = "1612";

/// As a double, a count near the limit has been rounded to just past it.
inline std::uint64_t whole(double count) noexcept {
  return count < 0x1p64 ? static_cast<std::uint64_t>(count) : ~std::uint64_t{0};
}

/// The format has no escape for a carriage return or a null, which readers take for an end.
inline std::string escaped(std::string_view text) {
  Text out;
  while (!text.empty()) {
    const Character character = take_character(text);
    switch (character.code) {
      case '\n': out << "\\n"; break;
      case '\r':
      case '\0': (out << "\\\\x").hex(character.bytes); break;
      case '\\':
      case ',':
      case '=': out << '\\' << character.bytes; break;
      case Character::invalid: out << replacement_character; break;
      default: out << character.bytes;
    }
  }
  return out.take();
}

/// Readers merge what has the same name under the same parent, so such names get a suffix.
class UniqueNames {
 public:
  const std::string& add(Id parent, std::string_view text, std::string_view sort = "host") {
    const std::string base = escaped(text);
    names_.push_back(concatenate(base));
    for (int attempt = 1; is_taken(parent); ++attempt) {
      names_.back() =
          attempt == 1 ? concatenate(base, " [", sort, ']') : concatenate(base, " [", attempt, ']');
    }
    return names_.back();
  }

 private:
  bool is_taken(Id parent) {
    const std::size_t last = names_.size() - 1;
    const auto same = [&](std::size_t other) { return names_[other] == names_[last]; };
    return index_.find_or_add(hash(names_[last]) + parent * 0x9e3779b97f4a7c15U, same) != last;
  }

  std::vector<std::string> names_;
  Index index_;
};

}  // namespace cali

}  // namespace detail
PERFSCOPE_END_COLD

#endif
