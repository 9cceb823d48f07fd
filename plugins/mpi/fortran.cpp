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
#include <perfscope/detail/os/imports.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <string_view>
#include <vector>

#include "call.hpp"

namespace perfscope::mpi {
namespace {

bool holds_fortran_bindings(std::string_view path) noexcept {
  return detail::matches_one({"libmpi_mpifh*", "libmpi_usempi*", "libmpifort*", "libmpichfort*"},
                             detail::base_name(path));
}

/// Changes the access to the pages of a library that the loader has made read-only.
bool protect(const perfscope_loaded_module& library, int access) noexcept {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (std::size_t i = 0; i < library.segment_count; ++i) {
    const perfscope_segment& segment = library.segments[i];
    if (segment.type != PT_GNU_RELRO) continue;
    const std::uintptr_t start = (library.base + segment.address) & -page;
    const std::uintptr_t end = (library.base + segment.address + segment.size) & -page;
    return mprotect(detail::DynamicSection(library).at<void>(start), end - start, access) == 0;
  }
  return true;
}

/// Empty for an address in no module.
Dl_info module_at(const void* address) noexcept {
  Dl_info module{};
  return dladdr(address, &module) != 0 ? module : Dl_info{};
}

void redirect_bindings(const perfscope_loaded_module& library) {
  if (fortran_binding_count < std::size(fortran_bindings))
    fortran_bindings[fortran_binding_count++] = {library.base, detail::DynamicSection(library).end};
  const Dl_info own = module_at(reinterpret_cast<const void*>(&redirect_bindings));
  // Not the global scope: another tool's wrapper there may already have seen the Fortran call.
  void* const scope = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto redirect = [&](std::string_view name, std::uintptr_t* slot) {
    void* const found = name.substr(0, 5) == "PMPI_" ? dlsym(scope, name.data() + 1) : nullptr;
    if (found != nullptr && module_at(found).dli_fbase == own.dli_fbase)
      *slot = reinterpret_cast<std::uintptr_t>(found);
  };
  if (scope != nullptr && protect(library, PROT_READ | PROT_WRITE)) {
    detail::DynamicSection(library).for_each_import(redirect);
    if (protect(library, PROT_READ)) return;
  }
  detail::log_line(detail::concatenate("Cannot time the MPI calls that Fortran makes through ",
                                       library.path, '.'));
}

[[maybe_unused]] const bool redirected_on_loading = detail::run_guarded([] {
  // Listed first, since dlopen and dlsym are not safe under the lock that the walk holds.
  std::vector<perfscope_loaded_module> libraries;
  const auto list = [](perfscope_loaded_module* module, std::size_t, void* found) {
    if (holds_fortran_bindings(module->path))
      detail::run_guarded([&] { static_cast<decltype(libraries)*>(found)->push_back(*module); });
    return 0;
  };
  perfscope_for_each_module(list, &libraries);
  for (const perfscope_loaded_module& library : libraries) redirect_bindings(library);
});

}  // namespace
}  // namespace perfscope::mpi
