#ifndef PERFSCOPE_DETAIL_OS_SYMBOLS_HPP
#define PERFSCOPE_DETAIL_OS_SYMBOLS_HPP

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <perfscope/detail/base/macros.hpp>
#include <string>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Of a type or a symbol. Empty if it is not mangled.
inline std::optional<std::string> demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text != nullptr ? std::optional<std::string>(text.get()) : std::nullopt;
}

/// A C function's name, such as "f", would pass for a mangled type.
inline std::string readable_symbol(const std::string& symbol) {
  return symbol.rfind("_Z", 0) == 0 ? demangle(symbol).value_or(symbol) : symbol;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
