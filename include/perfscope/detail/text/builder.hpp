#ifndef PERFSCOPE_DETAIL_TEXT_BUILDER_HPP
#define PERFSCOPE_DETAIL_TEXT_BUILDER_HPP

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/detail/base/macros.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// By its bits, since -ffast-math makes std::isfinite always true.
inline bool is_finite(double value) noexcept {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits >> 52U & 0x7ffU) != 0x7ffU;
}

/// A number to print with a fixed count of decimals.
struct Fixed {
  double value;
  int decimals;
};

/// Builds all of perfscope's output. No locale affects it, and its appends are out of line so that
/// the code that uses it compiles quickly.
class Text {
 public:
  PERFSCOPE_OUT_OF_LINE Text() noexcept {}  // NOLINT(modernize-use-equals-default)
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  PERFSCOPE_OUT_OF_LINE ~Text() {}  // NOLINT(modernize-use-equals-default)

  PERFSCOPE_OUT_OF_LINE Text& operator<<(std::string_view text) {
    string_.append(text.data(), text.size());
    return *this;
  }
  PERFSCOPE_OUT_OF_LINE Text& operator<<(const char* text) {
    return *this << std::string_view(text);
  }
  PERFSCOPE_OUT_OF_LINE Text& operator<<(char c) {
    string_.push_back(c);
    return *this;
  }

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Text& operator<<(Integer value) {
    if constexpr (std::is_signed_v<Integer>) {
      if (value < 0) return (*this << '-').whole_number(0 - static_cast<std::uint64_t>(value));
    }
    return whole_number(static_cast<std::uint64_t>(value));
  }
  /// The shortest form that reads back as the same value.
  Text& operator<<(double value) { return number(value); }
  Text& operator<<(Fixed fixed) {
    return number(fixed.value, std::chars_format::fixed, fixed.decimals);
  }

  PERFSCOPE_OUT_OF_LINE Text& repeat(char c, std::size_t count) {
    string_.append(count, c);
    return *this;
  }

  /// Two hexadecimal digits a byte.
  PERFSCOPE_OUT_OF_LINE Text& hex(std::string_view bytes) {
    for (const char c : bytes) {
      const auto byte = static_cast<unsigned char>(c);
      *this << "0123456789abcdef"[byte / 16] << "0123456789abcdef"[byte % 16];
    }
    return *this;
  }

  [[nodiscard]] std::string_view view() const noexcept { return string_; }
  [[nodiscard]] const char* c_str() const noexcept { return string_.c_str(); }
  [[nodiscard]] PERFSCOPE_OUT_OF_LINE std::string take() noexcept { return std::move(string_); }
  void clear() noexcept { string_.clear(); }

 private:
  /// std::to_chars would bring a table that is a unique symbol: see PERFSCOPE_BEGIN_PRIVATE.
  PERFSCOPE_OUT_OF_LINE Text& whole_number(std::uint64_t value) {
    char digits[20];
    std::size_t start = sizeof digits;
    do {
      digits[--start] = static_cast<char>('0' + value % 10);
    } while ((value /= 10) != 0);
    return *this << std::string_view(digits + start, sizeof digits - start);
  }

  template <class... Arguments>
  PERFSCOPE_OUT_OF_LINE Text& number(Arguments... arguments) {
    char digits[352];  // The largest double, in full.
    const char* const end = std::to_chars(digits, digits + sizeof digits, arguments...).ptr;
    return *this << std::string_view(digits, static_cast<std::size_t>(end - digits));
  }

  std::string string_;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Anything that a Text takes. One function then serves every list of parts.
struct Part {
  template <class T>
  static void append_as(Text& text, const void* value) {
    text << *static_cast<const T*>(value);
  }
  static void append_letters(Text& text, const void* letters) {
    text << static_cast<const char*>(letters);
  }

  template <class T>
  PERFSCOPE_ALWAYS_INLINE explicit Part(const T& part) noexcept
      : value(&part), append(&append_as<T>) {}
  PERFSCOPE_ALWAYS_INLINE explicit Part(const char* letters) noexcept
      : value(letters), append(&append_letters) {}

  const void* value;
  void (*append)(Text&, const void*);
};

inline std::string join_parts(const Part* parts, std::size_t count) {
  Text text;
  for (std::size_t i = 0; i < count; ++i) parts[i].append(text, parts[i].value);
  return text.take();
}

template <class... Parts>
PERFSCOPE_ALWAYS_INLINE std::string concatenate(const Parts&... parts) {
  const Part all[]{Part(parts)...};
  return join_parts(all, sizeof...(Parts));
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
