// Kernels' resources and occupancy, for people and for scripts.
#ifndef PERFSCOPE_TOOLS_FORMATS_KERNELS_HPP
#define PERFSCOPE_TOOLS_FORMATS_KERNELS_HPP

#include <string>
#include <vector>

#include "formats/common.hpp"
#include "input/resource_report.hpp"

namespace perfscope::tool {

inline void describe_kernels(const std::vector<Kernel>& kernels, Document& document) {
  const Quote quote = document.quote();
  document.paragraph(
      fmt::format("With {} threads per block:", kernels.front().resources.threads_per_block));
  Table table({"kernel", "arch", "regs", "spills", "shared", "occupancy", "limiter", "best block"});
  for (const Kernel& kernel : kernels) {
    const KernelResources& needs = kernel.resources;
    const Occupancy& occupancy = kernel.occupancy;
    table.add_row(
        {quote(kernel.name), quote(kernel.architecture),
         std::to_string(needs.registers_per_thread) +
             (needs.accumulator_registers > 0 ? fmt::format("+{}", needs.accumulator_registers)
                                              : ""),
         kernel.spilled_bytes       ? fmt::format("{} B", *kernel.spilled_bytes)
         : kernel.spilled_registers ? fmt::format("{} regs", *kernel.spilled_registers)
                                    : "",
         fmt::format("{} B", needs.static_shared_bytes + needs.dynamic_shared_bytes),
         occupancy.blocks_per_unit > 0 ? as_percent(occupancy.fraction) : "cannot launch",
         detail::in_words(occupancy.limiter),
         occupancy.best_block_size > 0 ? fmt::format("{} ({:.0f}%)", occupancy.best_block_size,
                                                     100 * occupancy.best_block_fraction)
                                       : ""});
  }
  document.table(table);
  for (const Kernel& kernel : kernels) {
    if (const std::string remedy = advice(kernel.occupancy); !remedy.empty())
      document.paragraph(
          fmt::format("{} on {}: {}.", quote(kernel.name), quote(kernel.architecture), remedy));
  }
}

inline void fill_kernels(const std::vector<Kernel>& kernels, Sink& out, detail::JsonIn place) {
  JsonFields json(out, place);
  json.start("perfscope-occupancy");
  json.objects("kernels", kernels.size(), [&](std::size_t i) {
    const Kernel& kernel = kernels[i];
    const KernelResources& needs = kernel.resources;
    json.field("name", kernel.name).field("architecture", kernel.architecture);
    json.field("threads_per_block", needs.threads_per_block)
        .field("registers_per_thread", needs.registers_per_thread);
    json.field("accumulator_registers", needs.accumulator_registers)
        .field("scalar_registers", needs.scalar_registers);
    json.field("static_shared_bytes", needs.static_shared_bytes)
        .field("dynamic_shared_bytes", needs.dynamic_shared_bytes);
    json.field("local_bytes", kernel.local_bytes)
        .field("spilled_bytes", kernel.spilled_bytes)
        .field("spilled_registers", kernel.spilled_registers);
    const auto write = [&json](const char* key, const auto& member, detail::Presence = {}) {
      json.field(key, member);
    };
    detail::Fields<Occupancy>::each(write, kernel.occupancy);
  });
  json.finish();
}

}  // namespace perfscope::tool

#endif
