// The functions of an ELF file, from its symbols and its unwind table.

#ifndef PERFSCOPE_PLUGINS_SYMBOLS_FUNCTIONS_HPP
#define PERFSCOPE_PLUGINS_SYMBOLS_FUNCTIONS_HPP

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <perfscope/detail/os/symbols.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace perfscope::symbols {

inline constexpr std::size_t longest_name = 240;

/// Qualified, and without parameters, versions or the suffixes of a compiler's clones.
inline std::string readable(std::string_view symbol) {
  if (detail::starts_with(symbol, ".omp_")) return "(OpenMP)";
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (detail::starts_with(name, "_Z"))
    return detail::shortened(detail::without_signature(detail::readable_symbol(name)),
                             longest_name);
  if (const std::size_t mark = name.find("_MOD_");
      detail::starts_with(name, "__") && mark > 2 && mark != std::string::npos)
    return name.replace(mark, 5, "::").substr(2);  // A procedure of a Fortran module.
  return name;
}

/// gcc makes a function of each OpenMP construct, and numbers those of one function from 0.
inline std::uint64_t construct_of(const char* symbol) noexcept {
  constexpr std::string_view mark = "._omp_fn.";
  const std::size_t at = std::string_view(symbol).find(mark);
  return at != std::string_view::npos ? std::strtoull(symbol + at + mark.size(), nullptr, 10) + 1
                                      : 0;
}

/// Programs call memcmp and strchr, and hardly these other names for them.
inline bool is_obscure(std::string_view symbol) {
  return detail::matches_one({"_*", "bcmp", "index", "rindex"}, symbol);
}

class Functions {
 public:
  struct Found {
    std::string name;
    std::uint64_t start;
    std::uint64_t construct = 0;
  };

  Functions(Dwfl_Module* module, const std::string& path) : file_(detail::base_name(path)) {
    // The C library picks among versions of these as it loads, and has no symbols for the versions.
    void* const loaded = detail::matches_one({"libc.so*", "libm.so*"}, file_)
                             ? dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)
                             : nullptr;
    link_map* map = nullptr;
    if (loaded != nullptr) dlinfo(loaded, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    for (int i = dwfl_module_getsymtab(module); i-- > 1;) {
      GElf_Sym symbol;
      GElf_Addr address = 0;
      const char* const name =
          dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
      if (name == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
        symbols_.push_back(
            {address, symbol.st_size, name, GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
      if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && map != nullptr && !is_obscure(name))
        add_chosen(loaded, readable(name), map->l_addr);
    }
    // Of several names for one function, the plainest comes last.
    std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
      return a.start != b.start ? a.start < b.start : b.order() < a.order();
    });
    read_starts(module);
  }

  /// One with no symbol is named by its file and its start.
  [[nodiscard]] Found at(std::uint64_t offset) const {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), offset);
    const std::uint64_t unwound = start != starts_.begin() ? start[-1] : 0;
    if (const auto chosen = chosen_.find(unwound); chosen != chosen_.end())
      return {chosen->second, unwound};
    const auto after =
        std::partition_point(symbols_.begin(), symbols_.end(),
                             [offset](const Symbol& each) { return each.start <= offset; });
    if (after != symbols_.begin() && offset - after[-1].start < after[-1].size)
      return {readable(after[-1].name), after[-1].start, construct_of(after[-1].name)};
    // These are mostly spin loops, and their offsets would tell a programmer nothing.
    if (detail::matches_one({"libgomp*", "libomp*"}, file_)) return {"(OpenMP runtime)", unwound};
    return {detail::name_by_offset(file_, unwound), unwound};
  }

 private:
  struct Symbol {
    [[nodiscard]] std::tuple<bool, std::size_t, std::size_t, std::string_view> order() const {
      return {is_local, std::strspn(name, "_"), std::strcspn(name, "@"), name};
    }

    std::uint64_t start, size;
    const char* name;
    bool is_local;
  };

  void add_chosen(void* library, const std::string& name, std::uintptr_t base) {
    const void* const address = dlsym(library, name.c_str());
    if (address == nullptr) dlerror();  // NOLINT(concurrency-mt-unsafe): it is the thread's own.
    if (address == nullptr) return;
    std::string& known = chosen_[reinterpret_cast<std::uintptr_t>(address) - base];
    if (known.empty() || std::pair(name.size(), name) < std::pair(known.size(), known))
      known = name;
  }

  void read_starts(Dwfl_Module* module) {
    GElf_Addr bias = 0;
    Elf* const elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
      const Elf_Data* const data =
          segment.p_type == PT_GNU_EH_FRAME
              ? elf_getdata_rawchunk(elf, static_cast<std::int64_t>(segment.p_offset),
                                     segment.p_filesz, ELF_T_WORD)
              : nullptr;
      if (data == nullptr) continue;
      // Three words of header, and then a start and an entry for each function.
      const auto* const words = static_cast<const std::int32_t*>(data->d_buf);
      for (std::size_t at = 3; at < data->d_size / sizeof *words; at += 2)
        starts_.push_back(segment.p_vaddr + static_cast<std::uint64_t>(std::int64_t{words[at]}));
    }
  }

  std::string file_;
  std::vector<Symbol> symbols_;
  std::vector<std::uint64_t> starts_;
  std::map<std::uint64_t, std::string> chosen_;
};

}  // namespace perfscope::symbols

#endif
