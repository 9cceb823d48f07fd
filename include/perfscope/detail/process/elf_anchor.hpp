// How the modules of a process agree on one Registry, whatever their visibility and link flags.
// Each module holds an anchor and an ELF note that points to it. All use the first module's anchor.

#ifndef PERFSCOPE_DETAIL_PROCESS_ELF_ANCHOR_HPP
#define PERFSCOPE_DETAIL_PROCESS_ELF_ANCHOR_HPP

#include <cstdint>
#include <cstring>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <string_view>

#define PERFSCOPE_ANCHOR PERFSCOPE_JOIN(perfscope_anchor_, PERFSCOPE_ABI)
#define PERFSCOPE_NOTE "perfscope_note_" PERFSCOPE_QUOTE(PERFSCOPE_ABI)

#ifdef __ELF__
// One note for each module: the COMDAT group merges those of its files, and .ifndef does so when
// link-time optimisation joins them. Its content is the distance to the anchor, then the ABI's
// name.
// clang-format off
__asm__(".ifndef " PERFSCOPE_NOTE "\n"
        ".pushsection .note.perfscope, \"aGR\", %note, " PERFSCOPE_NOTE ", comdat\n"
        ".balign 4\n"
        ".weak " PERFSCOPE_NOTE "\n"
        ".hidden " PERFSCOPE_NOTE "\n"
        PERFSCOPE_NOTE ":\n"
        ".long 10, 2f - 1f, 0x70657266\n"
        ".asciz \"perfscope\"\n"
        ".balign 4\n"
        "1: .long " PERFSCOPE_QUOTE(PERFSCOPE_ANCHOR) " - .\n"
        ".ascii \"" PERFSCOPE_QUOTE(PERFSCOPE_ABI) "\"\n"
        "2: .balign 4\n"
        ".popsection\n"
        ".endif\n");
// clang-format on
#endif

PERFSCOPE_BEGIN_COLD
namespace detail {

using Anchor = SingleWriter<Registry*>;

extern "C" {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
__attribute__((externally_visible))
#endif
__attribute__((used)) inline Anchor PERFSCOPE_ANCHOR;
}

struct Rendezvous {
  Anchor* anchor = nullptr;
  std::string_view earlier_abi;  // Of an incompatible perfscope that was loaded first.
};

inline Rendezvous find_anchor() noexcept {
  Rendezvous found;
  for_each_elf_note(
      [](const ElfNote& note, void* context) {
        auto& result = *static_cast<Rendezvous*>(context);
        std::int32_t distance = 0;
        if (note.owner != "perfscope" || note.content.size() < sizeof distance) return;
        std::string_view abi = note.content;
        abi.remove_prefix(sizeof distance);
        if (result.anchor != nullptr) return;
        if (abi != PERFSCOPE_QUOTE(PERFSCOPE_ABI)) {
          result.earlier_abi = abi;
          return;
        }
        std::memcpy(&distance, note.content.data(), sizeof distance);
        void* const anchor = const_cast<char*>(note.content.data()) + distance;
        const Registry* const registry = static_cast<Anchor*>(anchor)->load();
        if (registry == nullptr || registry->layout == Registry::own_layout()) {
          result.anchor = static_cast<Anchor*>(anchor);
        } else {
          result.earlier_abi = "other sources";
        }
      },
      &found);
  if (found.anchor == nullptr) found.anchor = &PERFSCOPE_ANCHOR;
  return found;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
