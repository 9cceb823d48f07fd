// Sends the calls of MPI's Fortran bindings through the C wrappers.
//
// The bindings convert their arguments and then call PMPI_* (Open MPI), MPI_* (MPICH's mpif.h) or
// some of each (its mpi_f08). On loading, the plugin points their imports of PMPI_* at its
// wrappers. No other module changes, so MPI's own calls stay uncounted and a call from C costs the
// same.

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <string_view>
#include <vector>

namespace perfscope::mpi {
namespace {

bool holds_fortran_bindings(std::string_view path) noexcept {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  for (const std::string_view start :
       {"libmpi_mpifh", "libmpi_usempi", "libmpifort", "libmpichfort"}) {
    if (file.substr(0, start.size()) == start) return true;
  }
  return false;
}

/// The table through which a loaded library calls other libraries.
class Imports {
 public:
  explicit Imports(const dl_phdr_info& library) noexcept : base_(library.dlpi_addr) {
    const auto page = static_cast<Elf64_Addr>(sysconf(_SC_PAGESIZE));
    for (std::size_t i = 0; i < library.dlpi_phnum; ++i) {
      const Elf64_Phdr& segment = library.dlpi_phdr[i];
      const Elf64_Addr start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC) dynamic_ = at<const Elf64_Dyn>(start);
      if (segment.p_type != PT_GNU_RELRO) continue;
      sealed_ = start & -page;  // Both ends are rounded down, as the loader does.
      sealed_size_ = ((start + segment.p_memsz) & -page) - sealed_;
    }
  }

  /// `replacement` gives a name's new address, or null to leave it. False if nothing can change.
  template <class Replacement>
  [[nodiscard]] bool redirect(Replacement replacement) const noexcept {
    if (!protect(PROT_READ | PROT_WRITE)) return false;
    redirect(DT_JMPREL, DT_PLTRELSZ, replacement);
    redirect(DT_RELA, DT_RELASZ, replacement);  // Where -fno-plt puts them.
    return protect(PROT_READ);
  }

 private:
  template <class Replacement>
  void redirect(int table, int table_size, Replacement replacement) const noexcept {
    const auto* const symbols = at<const Elf64_Sym>(entry(DT_SYMTAB));
    const auto* const names = at<const char>(entry(DT_STRTAB));
    const auto* const relocations = at<const Elf64_Rela>(entry(table));
    for (std::size_t i = 0; i < entry(table_size) / sizeof(Elf64_Rela); ++i) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[i].r_info)];
      if (symbol.st_shndx != SHN_UNDEF) continue;
      if (void* const address = replacement(names + symbol.st_name))
        *at<void*>(base_ + relocations[i].r_offset) = address;
    }
  }

  [[nodiscard]] bool protect(int access) const noexcept {
    return sealed_size_ == 0 || mprotect(at<void>(sealed_), sealed_size_, access) == 0;
  }

  [[nodiscard]] Elf64_Xword entry(int tag) const noexcept {
    for (const Elf64_Dyn* each = dynamic_; each != nullptr && each->d_tag != DT_NULL; ++each) {
      if (each->d_tag == tag) return each->d_un.d_val;
    }
    return 0;
  }

  /// Only some loaders add the base to the addresses in the dynamic section.
  template <class T>
  [[nodiscard]] T* at(Elf64_Addr address) const noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(address < base_ ? base_ + address : address);
  }

  Elf64_Addr base_;
  const Elf64_Dyn* dynamic_ = nullptr;
  Elf64_Addr sealed_ = 0;  // The pages that the loader made read-only.
  std::size_t sealed_size_ = 0;
};

/// Empty for an address in no module.
Dl_info module_at(const void* address) noexcept {
  Dl_info module{};
  return dladdr(address, &module) != 0 ? module : Dl_info{};
}

void redirect_bindings(const dl_phdr_info& library) {
  const Dl_info plugin = module_at(reinterpret_cast<const void*>(&redirect_bindings));
  // Not the global scope: another tool's wrapper there may already have seen the Fortran call.
  void* const scope = dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto wrapper_of = [&](std::string_view name) -> void* {
    if (name.substr(0, 5) != "PMPI_") return nullptr;
    void* const found = dlsym(scope, name.data() + 1);
    return module_at(found).dli_fbase == plugin.dli_fbase ? found : nullptr;
  };
  if (scope != nullptr && Imports(library).redirect(wrapper_of)) return;
  detail::log_line(detail::concatenate("Cannot time the MPI calls that Fortran makes through ",
                                       library.dlpi_name, '.'));
}

[[maybe_unused]] const bool redirected_on_loading = detail::run_guarded([] {
  // Listed first, since dlopen and dlsym are not safe under the lock that the walk holds.
  std::vector<dl_phdr_info> libraries;
  const auto list = [](dl_phdr_info* module, std::size_t, void* found) {
    if (holds_fortran_bindings(module->dlpi_name))
      detail::run_guarded([&] { static_cast<decltype(libraries)*>(found)->push_back(*module); });
    return 0;
  };
  dl_iterate_phdr(list, &libraries);
  for (const dl_phdr_info& library : libraries) redirect_bindings(library);
});

}  // namespace
}  // namespace perfscope::mpi
