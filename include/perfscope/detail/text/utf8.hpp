// Users' text may hold any bytes. These make it safe to show.

#ifndef PERFSCOPE_DETAIL_TEXT_UTF8_HPP
#define PERFSCOPE_DETAIL_TEXT_UTF8_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/text/builder.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr std::string_view replacement_character = "\xef\xbf\xbd";

struct Character {
  static constexpr std::uint32_t invalid = 0x110000;

  [[nodiscard]] bool is_valid() const noexcept { return code != invalid; }

  /// Would a terminal obey it? That includes the marks that break or reorder a line.
  [[nodiscard]] bool is_control() const noexcept {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
  }

  /// Terminal cells, without the locale that wcwidth needs: CJK and emoji take two, accents none.
  [[nodiscard]] std::size_t width() const noexcept {
    if (code < 0x1100) return code >= 0x300 && code < 0x370 ? 0 : 1;
    const bool wide = code < 0x1160 || (code >= 0x2e80 && code < 0xd7a4) ||
                      (code >= 0xf900 && code < 0xfb00) || (code >= 0xff01 && code < 0xff61) ||
                      (code >= 0x1f300 && code < 0x40000);
    return wide ? 2 : 1;
  }

  std::string_view bytes;
  std::uint32_t code = invalid;
};

/// Removes the first character from `text`, which is not empty. A byte that does not start valid
/// UTF-8 is taken alone.
inline Character take_character(std::string_view& text) noexcept {
  const auto byte = [&text](std::size_t i) -> std::uint32_t {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  std::uint32_t code = byte(0);
  std::size_t size = 1;
  if (code >= 0x80) {
    size = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;
    bool valid = code >= 0xc2 && code <= 0xf4;
    code &= 0x7fU >> size;
    for (std::size_t i = 1; i < size; ++i) {
      valid = valid && (byte(i) & 0xc0U) == 0x80;
      code = code << 6U | (byte(i) & 0x3fU);
    }
    const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    if (!valid || overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
      code = Character::invalid;
      size = 1;
    }
  }
  const Character character{{text.data(), size}, code};
  text.remove_prefix(size);
  return character;
}

inline bool is_utf8(std::string_view text) noexcept {
  while (!text.empty()) {
    if (!take_character(text).is_valid()) return false;
  }
  return true;
}

/// `text` with control characters and invalid bytes spelt as C escapes.
inline std::string printable(std::string_view text) {
  Text out;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_valid() && !character.is_control()) {
      out << character.bytes;
    } else if (character.code == '\n') {
      out << "\\n";
    } else {
      for (const char& byte : character.bytes) (out << "\\x").hex({&byte, 1});
    }
  }
  return out.take();
}

inline std::size_t display_width(std::string_view text) noexcept {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

/// Removes and returns as much of `text` as fits in `width` cells.
inline std::string_view take_cells(std::string_view& text, std::size_t width) noexcept {
  const char* const start = text.data();
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::size_t cells = take_character(rest).width();
    if (cells > width) break;
    width -= cells;
  }
  return {start, static_cast<std::size_t>(text.data() - start)};
}

/// A user's text as it appears in a one-line message.
inline std::string quoted(std::string_view text) {
  const std::string whole = printable(text);
  std::string_view rest = whole;
  const std::string_view start = take_cells(rest, 200);
  return concatenate('"', start, rest.empty() ? "\"" : "...\"");
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
