// Names code by its module and offset, with elfutils. backends/cpu/symbols.hpp loads it.

#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <perfscope/backends/cpu/symbols.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <string>
#include <type_traits>

#include "lines.hpp"

namespace perfscope::symbols {
namespace {

int find_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                    GElf_Word, char**);

/// An ELF file, whose addresses are its offsets. `module` is null if it cannot be read.
struct File {
  explicit File(const std::string& path) {
    std::error_code absent;
    if (session == nullptr || !std::filesystem::is_regular_file(path, absent)) return;
    module = dwfl_report_elf(session.get(), path.c_str(), path.c_str(),
                             open(path.c_str(), O_RDONLY | O_CLOEXEC), 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
  }

  static constexpr Dwfl_Callbacks callbacks{nullptr, &find_debug_file, nullptr, nullptr};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&callbacks), &dwfl_end};
  Dwfl_Module* module = nullptr;
};

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bits = nullptr;
  GElf_Addr address = 0;
  const int size = dwfl_module_build_id(module, &bits, &address);
  if (size <= 0) return {};
  return detail::Text()
      .hex({reinterpret_cast<const char*>(bits), static_cast<std::size_t>(size)})
      .take();
}

bool is_of_same_build(Dwfl_Module* module, const std::string& path) {
  const File other(path);
  return other.module != nullptr && build_id_of(other.module) == build_id_of(module);
}

/// By build id, or else by the file's debug link. libdw's standard search would also ask servers.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base,
                    const char* file, const char* link, GElf_Word checksum, char** found) {
  const int descriptor =
      dwfl_build_id_find_debuginfo(module, data, name, base, file, link, checksum, found);
  if (descriptor >= 0 || file == nullptr || link == nullptr) return descriptor;
  const std::filesystem::path folder = std::filesystem::path(file).parent_path();
  for (const auto& place : {folder, folder / ".debug", "/usr/lib/debug" / folder.relative_path()}) {
    const std::filesystem::path candidate = place / link;
    if (candidate == file || !is_of_same_build(module, candidate)) continue;
    *found = strdup(candidate.c_str());
    return open(candidate.c_str(), O_RDONLY | O_CLOEXEC);
  }
  return -1;
}

class Module {
 public:
  Module(const std::string& path, std::string_view build_id) : file_(path) {
    if (file_.module == nullptr || (!build_id.empty() && build_id_of(file_.module) != build_id))
      return;
    functions_.emplace(file_.module, path);
    // The system's debug files take long to unpack, and their lines are of no use to a programmer.
    const bool is_system =
        detail::matches_one({"libc.so*", "libm.so*", "ld-linux*"}, detail::base_name(path));
    lines_.emplace(is_system ? nullptr : file_.module);
  }

  void look_up(std::uint64_t offset, void (*visit)(const detail::SourcePlace&, void*),
               void* context) {
    if (!functions_ || !lines_) return;
    const Functions::Found function = functions_->at(offset);
    const bool is_directive = function.construct > 0 && offset == function.start;
    for (const Place& place : is_directive ? lines_->start_of(offset) : lines_->at(offset)) {
      visit({(place.function.empty() ? function.name : place.function).c_str(), place.file.c_str(),
             place.line, offset - function.start, function.construct},
            context);
    }
  }

 private:
  File file_;
  std::optional<Functions> functions_;
  std::optional<Lines> lines_;
};

struct Modules {
  std::mutex mutex;
  std::map<std::pair<std::string, std::string>, Module> known;
};

}  // namespace
}  // namespace perfscope::symbols

extern "C" __attribute__((visibility("default"))) perfscope::detail::Symbolise perfscope_symbolise;

void perfscope_symbolise(const char* path, const char* build_id, std::uint64_t offset,
                         void (*visit)(const perfscope::detail::SourcePlace&, void*),
                         void* context) noexcept {
  perfscope::detail::run_guarded([&] {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
    static auto& modules = *new perfscope::symbols::Modules;  // It is used during exit.
    const std::lock_guard lock(modules.mutex);
    modules.known.try_emplace({path, build_id}, path, build_id)
        .first->second.look_up(offset, visit, context);
  });
}
