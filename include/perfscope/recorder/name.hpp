// How a scope's name finds its node.
#ifndef PERFSCOPE_RECORDER_NAME_HPP
#define PERFSCOPE_RECORDER_NAME_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/support/hash.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text_view.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// What tells regions of one name apart: the kind, and a transfer's direction.
struct Sort {
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Sort(Kind own = Kind::host) noexcept : kind(own) {}
  constexpr explicit Sort(std::optional<Direction> way) noexcept
      : kind(Kind::transfer),
        direction_code(way ? static_cast<std::uint8_t>(static_cast<int>(*way) + 1) : 0) {}

  [[nodiscard]] constexpr std::optional<Direction> direction() const noexcept {
    if (direction_code == 0) return std::nullopt;
    return static_cast<Direction>(direction_code - 1);
  }
  [[nodiscard]] constexpr std::uint64_t code() const noexcept {
    return static_cast<std::uint64_t>(kind) | std::uint64_t{direction_code} << 8U;
  }

  Kind kind;
  std::uint8_t direction_code = 0;
};

/// A name known only at run time. A node matches it when the text does.
struct Name {
  static constexpr bool compare_text = true;

  std::string_view text;
  std::uint64_t key;
  Sort sort;
};

/// A name fixed in the source. Its 64-bit key alone identifies it: two names in a program agree
/// with a chance of 2^-64. An address would not do, as an unloaded module's addresses are reused.
struct ConstantName : Name {
  static constexpr bool compare_text = false;
};

PERFSCOPE_HOT constexpr Name make_name(std::string_view text, Sort sort) noexcept {
  return {text, hash(text) + sort.code(), sort};
}

/// The key of the literal that is spelt `spelling`, or 0 if that is not one plain literal.
constexpr std::uint64_t literal_hash(std::string_view spelling) noexcept {
  if (spelling.size() < 2 || spelling.front() != '"' || spelling.back() != '"') return 0;
  const std::string_view text = spelling.substr(1, spelling.size() - 2);
  for (const char c : text) {
    if (c == '"' || c == '\\') return 0;
  }
  return make_name(text, Kind::host).key;
}

template <std::uint64_t LiteralHash>
PERFSCOPE_HOT constexpr auto name_for(TextView name) noexcept {
  if constexpr (LiteralHash != 0) {
    return ConstantName{{name.text, LiteralHash, Kind::host}};
  } else {
    return name;
  }
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
