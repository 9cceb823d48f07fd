// Lets nvlink's figures of a kernel replace those that ptxas gave before the link.
#ifndef PERFSCOPE_TOOLS_INPUT_LINKED_KERNELS_HPP
#define PERFSCOPE_TOOLS_INPUT_LINKED_KERNELS_HPP

#include <cstddef>
#include <map>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "input/resource_report.hpp"

namespace perfscope::tool {

/// nvlink names the architecture only if there are several. Spills are known only to ptxas, and
/// leave out the callees'.
inline std::vector<Kernel> prefer_linked(std::vector<Kernel> kernels) {
  std::multimap<std::string_view, std::size_t> compiled;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (!kernels[i].is_linked) compiled.emplace(kernels[i].name, i);
  }
  std::vector<bool> replaced(kernels.size());
  for (Kernel& linked : kernels) {
    if (!linked.is_linked) continue;
    for (auto [at, end] = compiled.equal_range(linked.name); at != end; ++at) {
      const Kernel& earlier = kernels[at->second];
      if (linked.architecture.empty()) linked.architecture = earlier.architecture;
      if (linked.architecture != earlier.architecture) continue;
      linked.spilled_bytes = earlier.spilled_bytes;
      replaced[at->second] = true;
    }
  }
  std::vector<Kernel> kept;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (!replaced[i]) kept.push_back(std::move(kernels[i]));
  }
  return kept;
}

/// For sm_90 alone, nvlink includes the shared memory that the driver reserves, which the
/// calculator adds itself.
inline void leave_out_reserved_memory(Kernel& kernel) {
  constexpr std::size_t reserved = 1024;
  std::size_t& bytes = kernel.resources.static_shared_bytes;
  const bool is_sm_90 = detail::matches("*9*0*", kernel.architecture);  // Also "9.0" and "sm_90a".
  if (kernel.is_linked && is_sm_90 && bytes >= reserved) bytes -= reserved;
}

}  // namespace perfscope::tool

#endif
