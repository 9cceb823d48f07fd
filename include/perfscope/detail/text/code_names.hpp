// Counts, and the names of functions and files, as people want to read them. Not part of
// <perfscope.hpp>.

#ifndef PERFSCOPE_DETAIL_TEXT_CODE_NAMES_HPP
#define PERFSCOPE_DETAIL_TEXT_CODE_NAMES_HPP

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool matches_one(std::initializer_list<std::string_view> patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [name](std::string_view pattern) { return matches(pattern, name); });
}

inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// As in "1 run" and "2 runs".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return concatenate(count, ' ', noun, count == 1 ? "" : "s");
}

inline std::string as_hex(std::uint64_t number) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, digits + sizeof digits, number, 16).ptr);
}

/// For code that has no symbol, as in "libblas+0x1a20".
inline std::string name_by_offset(std::string_view module, std::uint64_t offset) {
  const std::string_view file = base_name(module);
  return concatenate(file.substr(0, file.find('.', 1)), '+', as_hex(offset));
}

inline bool is_named_by_offset(std::string_view name) {
  return name.find("+0x") != std::string_view::npos;
}

/// The length of the operator's name that `text` starts with, whose brackets are no brackets. 0 if
/// there is none, as when `before` makes it the end of "apply_operator".
inline std::size_t operator_length(char before, std::string_view text) {
  constexpr std::size_t word = 8;
  if (is_identifier_character(before) || !starts_with(text, "operator")) return 0;
  if (starts_with(text, "operator()")) return word + 2;
  if (starts_with(text, "operator ")) return word + 1;
  const std::size_t end = std::min(text.find_first_not_of("<>=-", word), text.size());
  return end + (starts_with(text.substr(end), " <") ? 1 : 0);
}

/// A demangled name without its return type, parameters and anonymous namespaces.
inline std::string without_signature(std::string_view rest) {
  std::string name;
  int parentheses = 0;
  int brackets = 0;
  for (char before = ' '; !rest.empty();) {
    std::size_t taken = 1;
    if (constexpr std::string_view hidden = "(anonymous namespace)::"; starts_with(rest, hidden)) {
      taken = hidden.size();
    } else if (starts_with(rest, "[abi:")) {
      taken = std::min(rest.find(']'), rest.size() - 1) + 1;
    } else if (const std::size_t length = parentheses == 0 ? operator_length(before, rest) : 0) {
      name += rest.substr(0, taken = length);
    } else if (rest[0] == '(' || rest[0] == ')') {
      parentheses += rest[0] == '(' ? 1 : -1;
      for (const std::string_view qualifier : {" const", " &&", " &"}) {
        if (rest[0] == ')' && starts_with(rest.substr(taken), qualifier)) taken += qualifier.size();
      }
    } else if (parentheses == 0) {
      brackets += rest[0] == '<' || rest[0] == '{' ? 1 : rest[0] == '>' || rest[0] == '}' ? -1 : 0;
      name += rest[0];
      if (rest[0] == ' ' && brackets == 0) name.clear();
    }
    before = rest[taken - 1];
    rest.remove_prefix(taken);
  }
  return name;
}

/// With "<>" for the lists of template arguments that are nested deeper than `deepest`.
inline std::string without_arguments(std::string_view rest, int deepest) {
  std::string name;
  char before = ' ';
  for (int depth = 0; !rest.empty();) {
    const std::size_t length = operator_length(before, rest);
    const std::size_t taken = std::max<std::size_t>(length, 1);
    if (length == 0 && rest[0] == '>' && depth > 0) --depth;
    if (depth <= deepest) name += rest.substr(0, taken);
    if (length == 0 && rest[0] == '<') ++depth;
    before = rest[taken - 1];
    rest.remove_prefix(taken);
  }
  return name;
}

inline std::string without_namespaces(std::string_view rest) {
  std::string name;
  for (std::size_t at = 0; (at = rest.find("::")) != std::string_view::npos;
       rest.remove_prefix(at + 2)) {
    name += rest.substr(0, at);
    const std::size_t kept = name.find_last_of("<>, (){}*&") + 1;
    if (kept == name.size())
      name += "::";
    else
      name.resize(kept);
  }
  return name.append(rest);
}

/// At most `most` bytes. It drops template arguments from the inside out, and then the start.
inline std::string shortened(std::string_view whole, std::size_t most) {
  std::string name(whole);
  for (int deepest = 3; name.size() > most && deepest >= 0; --deepest)
    name = without_arguments(whole, deepest);
  if (name.size() <= most) return name;
  std::size_t start = name.size() - (std::max<std::size_t>(most, 4) - 3);
  if (const std::size_t scope = name.find("::", start); scope != std::string::npos) start = scope;
  while (start < name.size() && (static_cast<unsigned char>(name[start]) & 0xc0U) == 0x80U) ++start;
  return "..." + name.substr(start);
}

/// Whether a line in it is of no use to the program's author.
inline bool is_library_source(std::string_view file) {
  return file.empty() || matches_one({"/usr/include/*", "*/include/c++/*", "*/lib/gcc/*",
                                      "*/lib/clang/*", "*/include/perfscope/*"},
                                     file);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
