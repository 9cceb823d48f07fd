// How a scope's name finds its node.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_NAME_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_NAME_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/kind.hpp>
#include <perfscope/detail/base/strings.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// What tells regions of one name apart: the kind, and a transfer's direction.
struct RegionType {
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr RegionType(Kind own = Kind::host) noexcept : kind(own) {}
  constexpr explicit RegionType(Direction way) noexcept
      : kind(Kind::transfer),
        direction_code(static_cast<std::uint8_t>(static_cast<int>(way) + 1)) {}

  [[nodiscard]] constexpr bool has(Direction way) const noexcept {
    return direction_code == RegionType(way).direction_code;
  }
  [[nodiscard]] constexpr std::uint64_t code() const noexcept {
    return static_cast<std::uint64_t>(kind) | std::uint64_t{direction_code} << 8U;
  }

  Kind kind;
  std::uint8_t direction_code = 0;  // 0 for none.
};

/// A name known only at run time. A node matches it when the text does. It holds no standard
/// type, since it may go to a runtime that was built with another standard library.
struct Name {
  static constexpr bool compare_text = true;

  [[nodiscard]] constexpr std::string_view text() const noexcept { return {data, size}; }

  const char* data;
  std::size_t size;
  std::uint64_t key;
  RegionType type;
};

/// A name fixed in the source. Its 64-bit key alone identifies it: two names in a program agree
/// with a chance of 2^-64. An address would not do, as an unloaded module's addresses are reused.
struct ConstantName : Name {
  static constexpr bool compare_text = false;
};

PERFSCOPE_ALWAYS_INLINE constexpr Name make_name(std::string_view text, RegionType type) noexcept {
  return {text.data(), text.size(), hash(text) + type.code(), type};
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
PERFSCOPE_ALWAYS_INLINE constexpr auto name_for(TextView name) noexcept {
  if constexpr (LiteralHash != 0) {
    return ConstantName{{name.text.data(), name.text.size(), LiteralHash, Kind::host}};
  } else {
    return name;
  }
}

// Cuts "ns::Solver::step" out of the compiler's "void ns::Solver::step(int) const".

/// Where the qualifiers in front of position `name` begin.
constexpr std::size_t start_of_qualifiers(std::string_view signature, std::size_t name) noexcept {
  int depth = 0;
  for (; name > 0; --name) {
    const char c = signature[name - 1];
    if (c == '>' || c == ')') ++depth;
    if (c == '<' || c == '(') --depth;
    if (depth < 0 || (depth == 0 && (c == ' ' || c == '*' || c == '&'))) {
      // gcc names a local class "Outer::run() const::Local".
      if (signature.substr(name, 7) != "const::") break;
    }
  }
  return name;
}

/// `signature` is __PRETTY_FUNCTION__ and `bare` is __func__.
constexpr std::string_view qualified_name(std::string_view signature,
                                          std::string_view bare) noexcept {
  signature = signature.substr(0, signature.find(" [with "));
  // gcc adds the arguments to the bare name of an explicit specialisation.
  if (bare.substr(0, 8) != "operator") bare = bare.substr(0, bare.find('<'));
  // The last match: a return type or an enclosing function may hold the same word.
  for (std::size_t at = signature.rfind(bare); at != std::string_view::npos;
       at = at == 0 ? std::string_view::npos : signature.rfind(bare, at - 1)) {
    const std::size_t end = at + bare.size();
    if (end == signature.size() || signature[end] != '(') continue;
    if (at > 0 && is_identifier_character(signature[at - 1])) continue;
    if (bare == "operator()" && signature.find("::<lambda", end) != std::string_view::npos) break;
    const std::size_t start = start_of_qualifiers(signature, at);
    return signature.substr(start, end - start);
  }
  // Lambdas under gcc, and conversion operators, do not show their bare name.
  const std::size_t conversion = signature.find("operator ");
  if (conversion == std::string_view::npos) {
    return signature.substr(start_of_qualifiers(signature, signature.rfind('>') + 1));
  }
  const std::size_t start = start_of_qualifiers(signature, conversion);
  return signature.substr(start, signature.rfind('(') - start);
}

constexpr ConstantName function_name(std::string_view signature, std::string_view bare) noexcept {
  return {make_name(qualified_name(signature, bare), Kind::host)};
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
