// Source lines and inlined functions, from DWARF.

#ifndef PERFSCOPE_PLUGINS_SYMBOLS_LINES_HPP
#define PERFSCOPE_PLUGINS_SYMBOLS_LINES_HPP

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "functions.hpp"

namespace perfscope::symbols {

struct Place {
  std::string function;  ///< Empty for the outermost, which the symbols name.
  std::string file;
  std::uint64_t line = 0;
};

/// Finds entries by address. libdw's own search needs a table that clang does not emit, and walks a
/// whole unit for each address.
class Ranges {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Range range{0, 0, entry};
    for (std::ptrdiff_t at = 0;
         (at = dwarf_ranges(&entry, at, &base, &range.start, &range.end)) > 0;) {
      if (range.start > 0) ranges_.push_back(range);  // The linker leaves discarded code at 0.
    }
  }

  void sort() {
    std::sort(ranges_.begin(), ranges_.end(), [](auto& a, auto& b) { return a.start < b.start; });
  }

  [[nodiscard]] Dwarf_Die* find(Dwarf_Addr address) {
    const auto after = std::partition_point(
        ranges_.begin(), ranges_.end(), [address](auto& each) { return each.start <= address; });
    return after != ranges_.begin() && address < after[-1].end ? &after[-1].entry : nullptr;
  }

 private:
  struct Range {
    Dwarf_Addr start, end;
    Dwarf_Die entry;
  };

  std::vector<Range> ranges_;
};

class Lines {
 public:
  explicit Lines(Dwfl_Module* module) {
    Dwarf* const dwarf = module != nullptr ? dwfl_module_getdwarf(module, &bias_) : nullptr;
    Dwarf_Die entry;
    for (Dwarf_CU* unit = nullptr;
         dwarf != nullptr &&
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
      units_.add(entry);
    units_.sort();
  }

  /// Outermost first, and never empty.
  [[nodiscard]] std::vector<Place> at(Dwarf_Addr address) {
    std::vector<Place> chain(1);
    address -= bias_;
    Dwarf_Die* const unit = units_.find(address);
    if (unit == nullptr) return chain;
    if (const Dwarf_Die* const function = functions_of(*unit).find(address)) {
      Dwarf_Die scope = *function;
      for (int depth = 0; depth < deepest && step_into(scope, address); ++depth) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
        chain.back().file = path_of(file_of_call(scope), *unit);
        chain.back().line = number(scope, DW_AT_call_line);
        chain.push_back({name_of(scope), {}, 0});
      }
    }
    Dwarf_Line* const line = dwarf_getsrc_die(unit, address);
    if (int at = 0; line != nullptr && dwarf_lineno(line, &at) == 0) {
      chain.back().file = path_of(dwarf_linesrc(line, nullptr, nullptr), *unit);
      chain.back().line = static_cast<std::uint64_t>(at);
    }
    return chain;
  }

  /// Where the function that starts there begins, although its first instruction may be inlined.
  [[nodiscard]] std::vector<Place> start_of(Dwarf_Addr address) {
    address -= bias_;
    Dwarf_Die* const unit = units_.find(address);
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    if (unit != nullptr) dwarf_getsrclines(unit, &lines, &count);
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* const line = dwarf_onesrcline(lines, i);
      Dwarf_Addr start = 0;
      bool is_statement = false;
      bool is_end = true;
      int number = 0;
      if (dwarf_lineaddr(line, &start) != 0 || start != address) continue;
      dwarf_linebeginstatement(line, &is_statement);
      dwarf_lineendsequence(line, &is_end);
      if (is_statement && !is_end && dwarf_lineno(line, &number) == 0)
        return {{{},
                 path_of(dwarf_linesrc(line, nullptr, nullptr), *unit),
                 static_cast<std::uint64_t>(number)}};
    }
    return {Place()};
  }

 private:
  static constexpr int deepest = 200;

  Ranges& functions_of(Dwarf_Die unit) {
    const auto [entry, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
    if (!is_new) return entry->second;
    // With -gsplit-dwarf, the entries are in a file of their own.
    if (Dwarf_Die split;
        dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) == 0 &&
        split.addr != nullptr)
      unit = split;
    add_functions(unit, entry->second, 0);
    entry->second.sort();
    return entry->second;
  }

  /// Lambdas and OpenMP's bodies are inside the entries of other functions.
  static void add_functions(Dwarf_Die scope, Ranges& found, int depth) {
    Dwarf_Die child;
    for (int end = depth < deepest ? dwarf_child(&scope, &child) : 1; end == 0;
         end = dwarf_siblingof(&child, &child)) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_subprogram) found.add(child);
      if (tag != DW_TAG_inlined_subroutine) add_functions(child, found, depth + 1);
    }
  }

  static bool step_into(Dwarf_Die& scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
      if (dwarf_haspc(&child, address) <= 0) continue;
      scope = child;
      return true;
    }
    return false;
  }

  static const char* text(Dwarf_Die& entry, unsigned key) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(&entry, key, &attribute));
  }

  static std::uint64_t number(Dwarf_Die& entry, unsigned key) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, key, &attribute), &value);
    return value;
  }

  static std::string name_of(Dwarf_Die& entry) {
    if (const char* const symbol = text(entry, DW_AT_linkage_name)) return readable(symbol);
    const char* const name = text(entry, DW_AT_name);
    return name == nullptr ? "(inlined)"
           : *name == '.'  ? readable(name)
                           : detail::shortened(name, longest_name);
  }

  static const char* file_of_call(Dwarf_Die& call) {
    Dwarf_Die unit;
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(dwarf_diecu(&call, &unit, nullptr, nullptr), &files, nullptr) != 0)
      return nullptr;
    return dwarf_filesrc(files, number(call, DW_AT_call_file), nullptr, nullptr);
  }

  static std::string path_of(const char* file, Dwarf_Die& unit) {
    if (file == nullptr) return {};
    const char* const folder = text(unit, DW_AT_comp_dir);
    return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
  }

  Dwarf_Addr bias_ = 0;
  Ranges units_;
  std::map<Dwarf_Off, Ranges> functions_;
};

}  // namespace perfscope::symbols

#endif
