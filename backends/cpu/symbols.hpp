// Asks libperfscope_symbols.so what code is at an address. That library is loaded only when it is
// needed, so that a program never runs beside elfutils and its dependencies.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_BACKENDS_CPU_SYMBOLS_HPP
#define PERFSCOPE_BACKENDS_CPU_SYMBOLS_HPP

#include <dlfcn.h>

#include <cstdint>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/profile/topics/stacks.hpp>
#include <string>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

struct SourcePlace {
  const char* function;
  const char* file;    ///< Empty without debug information.
  std::uint64_t line;  ///< Or else 0.
  std::uint64_t offset_in_function;
  std::uint64_t construct;  ///< Which of the function's OpenMP constructs, from 1. Or else 0.
};

/// Visits the function at `offset` in a module, and then those inlined into it. It visits none if
/// the file is missing, or has another build id than a given one.
using Symbolise = void(const char* path, const char* build_id, std::uint64_t offset,
                       void (*visit)(const SourcePlace&, void*), void* context) noexcept;

class Symboliser {
 public:
  /// It finds nothing if `library` cannot be loaded.
  explicit Symboliser(const std::string& library) noexcept {
    if (void* const handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_NOW))
      symbolise_ = reinterpret_cast<Symbolise*>(dlsym(handle, "perfscope_symbolise"));
  }

  template <class Visit>
  void visit(const Function& module, std::uint64_t offset, Visit visit) const {
    const auto call = [](const SourcePlace& place, void* own) {
      (*static_cast<Visit*>(own))(place);
    };
    if (symbolise_ != nullptr)
      symbolise_(module.module.c_str(), module.build_id.c_str(), offset, call, &visit);
  }

  /// For analysis::name_frames.
  auto operator()(const Function& module, std::uint64_t offset) const {
    std::vector<std::pair<Function, std::uint64_t>> chain;
    visit(module, offset, [&](const SourcePlace& place) {
      chain.push_back(
          {{place.function, module.module, place.file, {}, !chain.empty()}, place.line});
    });
    return chain;
  }

  /// As in "solve (main.cpp:12)". With no line an offset stands for it. Empty if it is not found.
  [[nodiscard]] std::string describe(const Function& module, std::uint64_t offset,
                                     bool trusts_lines = true) const {
    std::string name;
    visit(module, offset, [&](const SourcePlace& place) {
      if (place.line > 0 && trusts_lines) {
        name = concatenate(place.function, " (", base_name(place.file), ':', place.line, ')');
      } else if (place.construct > 0 && place.offset_in_function == 0) {
        name = concatenate(place.function, " #", place.construct);
      } else {
        name = is_named_by_offset(place.function)
                   ? name_by_offset(module.module, offset)
                   : concatenate(place.function, '+', as_hex(place.offset_in_function));
      }
    });
    return name;
  }

 private:
  Symbolise* symbolise_ = nullptr;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
