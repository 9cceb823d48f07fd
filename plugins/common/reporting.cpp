#include "reporting.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/analysis/stacks/names.hpp>
#include <perfscope/backends/cpu/symbols.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/exporters/full.hpp>

namespace perfscope::plugin {
namespace {

using namespace detail;

/// Beside this plugin, in an install or in the build tree.
std::string find_symbols_library() {
  Dl_info own{};
  dladdr(reinterpret_cast<const void*>(&find_symbols_library), &own);
  const char* const start = *own.dli_fname == '/' ? "" : process_registry()->origin.directory;
  for (const char* folder : {"", "../symbols/"}) {
    std::string path =
        concatenate(start, '/', directory_of(own.dli_fname), folder, "libperfscope_symbols.so");
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return {};
}

const Symboliser& symboliser() {
  static const Symboliser loaded(find_symbols_library());
  return loaded;
}

/// Frames get their names only as a profile is written, and so once for a whole job. A dying
/// process cannot load a library, and a running one should not hold debug information.
template <auto Member, class... Arguments>
auto with_names(const Profile& profile, Arguments... arguments) {
  const bool is_final = process_registry()->ending_thread.load() == 0 &&
                        profile.find_metadata<bool>("partial") == nullptr;
  if (!is_final || !analysis::has_unnamed_functions(profile))
    return (full_presenter.*Member)(profile, arguments...);
  Profile named = profile;
  analysis::name_frames(named, symboliser());
  named.presenter = &full_presenter;
  return (full_presenter.*Member)(named, arguments...);
}

constexpr Presenter naming_presenter{
    &with_names<&Presenter::find>, &with_names<&Presenter::write_text, const TextLayout&, Text&>,
    &with_names<&Presenter::write_json, Stream&>, &with_names<&Presenter::write_caliper, Stream&>};

class Reporting final : public Extension {
 public:
  static constexpr std::string_view id = "full report";

  Reporting() noexcept : Extension(id) {}

  void add_to_process(Profile& profile) override { profile.presenter = &naming_presenter; }
};

}  // namespace

void report_in_full() noexcept { find_extension<Reporting>(); }

std::string name_of_code(const void* address, bool trusts_lines) {
  Dl_info found{};
  link_map* map = nullptr;
  if (dladdr1(address, &found, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0)
    return "(unknown)";
  Function module;
  module.module = *map->l_name != '\0' ? map->l_name : follow_links("/proc/self/exe");
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(address) - map->l_addr;
  std::string name = analysis::name_by_offset(module.module, offset);
  symboliser().visit(module, offset, [&](const SourcePlace& place) {
    if (place.line > 0 && trusts_lines) {
      name =
          concatenate(place.function, " (", analysis::base_name(place.file), ':', place.line, ')');
    } else if (!analysis::is_named_by_offset(place.function)) {
      name = concatenate(place.function, '+', analysis::as_hex(place.offset_in_function));
    }
  });
  return name;
}

}  // namespace perfscope::plugin
