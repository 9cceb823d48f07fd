#include "symbols.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>
#include <perfscope/detail/os/symbols.hpp>
#include <sstream>
#include <utility>
#include <vector>

namespace perfscope::ompt {
namespace {

/// Empty if the file does not hold that much.
template <class T>
std::vector<T> read_at(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
  if (!file || offset > size || bytes > size - offset) return {};
  std::vector<T> items(bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()),
            static_cast<std::streamsize>(items.size() * sizeof(T)));
  return items;
}

/// The functions in a module's file. dladdr knows only exported ones, and an executable exports
/// few.
class Functions {
 public:
  explicit Functions(std::string path) : path_(std::move(path)) {
    std::ifstream file(path_, std::ios::binary);
    const auto header = read_at<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
    if (header.empty()) return;
    const auto sections =
        read_at<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
    for (const ElfW(Shdr) & table : sections) {
      if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
          table.sh_link >= sections.size())
        continue;
      const std::uint64_t names = sections[table.sh_link].sh_offset;
      for (const ElfW(Sym) & symbol : read_at<ElfW(Sym)>(file, table.sh_offset, table.sh_size)) {
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
          functions_.push_back({symbol.st_value, symbol.st_size, names + symbol.st_name});
      }
    }
  }

  /// Empty if no function holds that offset.
  [[nodiscard]] std::string name_at(std::uintptr_t offset) const {
    for (const Function& function : functions_) {
      if (offset - function.start >= function.size) continue;
      std::ifstream file(path_, std::ios::binary);
      std::string name;
      std::getline(file.seekg(static_cast<std::streamoff>(function.name_in_file)), name, '\0');
      return name;
    }
    return {};
  }

 private:
  struct Function {
    std::uint64_t start, size, name_in_file;
  };

  std::string path_;
  std::vector<Function> functions_;
};

struct Known {
  std::mutex mutex;
  std::map<std::pair<std::string, std::uintptr_t>, Functions> modules;  // By path and address.
  std::map<const void*, std::string> names;
  std::map<std::string, int> constructs;
};

/// Never destroyed: the runtime calls its tool after static destructors have run.
Known& all_known() {
  static Known& known = *new Known;
  return known;
}

const Functions& functions_of(const link_map& module) {
  const std::string path = *module.l_name != '\0' ? module.l_name : "/proc/self/exe";
  Known& known = all_known();
  const std::lock_guard lock(known.mutex);
  return known.modules.try_emplace({path, module.l_addr}, path).first->second;
}

/// Qualified and without parameters, as PERFSCOPE_FUNCTION names it.
std::string readable(const std::string& symbol) {
  if (symbol.find("omp_outlined") != std::string::npos ||
      symbol.find("._omp_fn") != std::string::npos)
    return "(nested)";
  // Without the suffix of a clone, such as .constprop.0
  std::string name = detail::readable_symbol(symbol.substr(0, symbol.find('.')));
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 0;) {
    depth += name[at] == ')' ? 1 : 0;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string look_up(const void* address) {
  Dl_info module{};
  link_map* map = nullptr;
  if (dladdr1(address, &module, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0)
    return "(unknown)";
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - map->l_addr;
  // A call may be its function's last instruction.
  const std::string symbol = functions_of(*map).name_at(offset - 1);
  if (!symbol.empty()) return readable(symbol);

  const std::string path = module.dli_fname;
  std::ostringstream place;
  place.imbue(std::locale::classic());
  place << path.substr(path.rfind('/') + 1) << "+0x" << std::hex << offset;
  return place.str();
}

}  // namespace

std::string construct_name(const void* address) {
  Known& known = all_known();
  {
    const std::lock_guard lock(known.mutex);
    if (const auto found = known.names.find(address); found != known.names.end())
      return found->second;
  }
  const std::string function = look_up(address);  // It takes the loader's lock, so not under ours.
  const std::lock_guard lock(known.mutex);
  std::string& name = known.names[address];
  if (!name.empty()) return name;
  const int number = ++known.constructs[function];
  return name = number == 1 ? function : function + " #" + std::to_string(number);
}

}  // namespace perfscope::ompt
