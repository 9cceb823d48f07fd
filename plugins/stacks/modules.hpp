// Finds the module that holds an address, from a signal handler. The loader's own list needs its
// lock, which the interrupted thread may be taking, so this reads /proc/self/maps.

#ifndef PERFSCOPE_PLUGINS_STACKS_MODULES_HPP
#define PERFSCOPE_PLUGINS_STACKS_MODULES_HPP

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/record/arena.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>

#include "memory.hpp"

namespace perfscope::stacks {

using detail::SingleWriter;

/// A file of code, wherever and however often it is loaded.
struct Module {
  std::string_view path;
  std::string_view build_id;  ///< As raw bytes.
};

/// Executable memory.
struct Mapping {
  Address begin, end;
  std::uint64_t identity;  // A hash of its line in the list.
  Address bias;            // From an offset in the module to an address.
  Address unwind_table;    // 0 if it has none.
  std::uint32_t module;
  SingleWriter<std::uint64_t> seen_at;  // How many unloads there had been when it was last there.
};

class Modules {
 public:
  static constexpr std::uint32_t max_modules = 4096, max_mappings = 8192;

  [[nodiscard]] const Module& module(std::uint32_t number) const noexcept {
    return modules_[number];
  }

  [[nodiscard]] bool is_current(const Mapping& mapping) const noexcept {
    return mapping.seen_at.load() == unloads_.load() + 1;
  }

  /// Null if the address is not in code.
  const Mapping* find(Address address, Memory& memory) noexcept {
    if (const Mapping* const known = find_known(address)) return known;
    while (!is_locked_.compare_exchange(false, true)) sched_yield();
    const Mapping* found = find_known(address);
    if (found == nullptr) found = read_list(address, memory);
    is_locked_.store(false);
    return found;
  }

  // While a library is being unloaded, another may take its place at any moment.
  void unload_begins() noexcept { unloading_.add(1); }
  void unload_ends() noexcept {
    unloads_.add(1);
    unloading_.add(-1);
  }
  void sample_begins() noexcept {
    if (unloading_.load() > 0) unloads_.add(1);
  }

  void after_fork_in_child() noexcept { is_locked_.store(false); }

 private:
  struct Line {
    explicit Line(std::string_view text) noexcept : identity(detail::hash(text)) {
      const auto number = [&text](char separator) {
        const std::string_view digits = detail::take_item(text, separator);
        Address value = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
        return value;
      };
      begin = number('-');
      end = number(' ');
      is_code = detail::take_item(text, ' ').find('x') != std::string_view::npos;
      offset = number(' ');
      detail::take_item(text, ' ');
      detail::take_item(text, ' ');
      path = detail::trim(text);
    }

    std::uint64_t identity;
    Address begin, end, offset;
    bool is_code;
    std::string_view path;
  };

  [[nodiscard]] const Mapping* find_known(Address address) const noexcept {
    for (std::uint32_t i = mapping_count_.load(); i-- > 0;) {
      const Mapping& each = mappings_[i];
      if (address >= each.begin && address < each.end && is_current(each)) return &each;
    }
    return nullptr;
  }

  /// By system calls, as the library's are cancellation points and may be another plugin's.
  template <class Visit>
  void for_each_line(Visit visit) noexcept {
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    std::size_t kept = 0;
    for (long got = 0;
         (got = syscall(SYS_read, file, buffer_ + kept, sizeof buffer_ - kept)) > 0;) {
      std::string_view text(buffer_, kept + static_cast<std::size_t>(got));
      while (text.find('\n') != std::string_view::npos) visit(Line(detail::take_item(text, '\n')));
      std::memmove(buffer_, text.data(), kept = text.size());
    }
    syscall(SYS_close, file);
  }

  /// Confirms the known mappings, and adds the one at `address`.
  const Mapping* read_list(Address address, Memory& memory) noexcept {
    const std::uint64_t now = unloads_.load() + 1;
    const Mapping* found = nullptr;
    Address headers[4]{};  // The latest starts of files. Some linkers map a start several times.
    for_each_line([&](const Line& line) {
      if (line.offset == 0 && !line.path.empty()) {
        std::copy_backward(headers, headers + 3, headers + 4);
        headers[0] = line.begin;
      }
      if (!line.is_code) return;
      Mapping* const end = mappings_ + mapping_count_.load();
      Mapping* mapping =
          std::find_if(mappings_, end, [&](auto& each) { return each.identity == line.identity; });
      const bool is_wanted = address >= line.begin && address < line.end;
      if (mapping == end) mapping = is_wanted ? add(line, headers, memory) : nullptr;
      if (mapping != nullptr) mapping->seen_at.store(now);
      if (is_wanted) found = mapping;
    });
    return found;
  }

  Mapping* add(const Line& line, const Address (&headers)[4], Memory& memory) noexcept {
    if (mapping_count_.load() == max_mappings || module_count_ == max_modules) return nullptr;
    Mapping& mapping = mappings_[mapping_count_.load()];
    mapping.begin = line.begin;
    mapping.end = line.end;
    mapping.identity = line.identity;
    mapping.bias = line.begin;
    mapping.unwind_table = 0;
    std::string_view build_id;
    for (const Address header : headers) {
      if (line.path.empty() || describe(mapping, line, header, build_id, memory)) break;
    }
    mapping.module = number_of({line.path.empty() ? "generated code" : line.path, build_id});
    mapping_count_.add(1);
    return &mapping;
  }

  /// False unless `header` is the start of the ELF file that the line maps.
  static bool describe(Mapping& mapping, const Line& line, Address header,
                       std::string_view& build_id, Memory& memory) noexcept {
    Elf64_Ehdr file{};
    if (!memory.read(header, file) || std::memcmp(file.e_ident, ELFMAG, SELFMAG) != 0) return false;
    const auto for_each_segment = [&](std::uint32_t type, auto visit) {
      Elf64_Phdr segment{};
      for (std::size_t i = 0;
           i < file.e_phnum && memory.read(header + file.e_phoff + i * sizeof segment, segment);
           ++i) {
        if (segment.p_type == type) visit(segment);
      }
    };
    Address bias = 0;
    bool fits = false;
    for_each_segment(PT_LOAD, [&](const Elf64_Phdr& segment) {
      if (segment.p_offset == 0) bias = header - segment.p_vaddr;
      fits = fits || ((segment.p_flags & PF_X) != 0 &&
                      bias + segment.p_vaddr - segment.p_offset == line.begin - line.offset);
    });
    if (!fits) return false;
    mapping.bias = bias;
    for_each_segment(PT_GNU_EH_FRAME, [&](const Elf64_Phdr& segment) {
      mapping.unwind_table = bias + segment.p_vaddr;
    });
    for_each_segment(PT_NOTE, [&](const Elf64_Phdr& segment) {
      const auto padded = [](Address size) { return (size + 3) / 4 * 4; };
      Elf64_Nhdr note{};
      char last = 0;
      for (Address at = bias + segment.p_vaddr, end = at + segment.p_memsz;
           at < end && memory.read(at, note);) {
        const Address content = at + sizeof note + padded(note.n_namesz);
        at = content + padded(note.n_descsz);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && note.n_descsz <= 64 &&
            memory.read(at - 1, last))
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          build_id = {reinterpret_cast<const char*>(content), note.n_descsz};
      }
    });
    return true;
  }

  std::uint32_t number_of(const Module& module) noexcept {
    for (std::uint32_t i = 0; i < module_count_; ++i) {
      if (modules_[i].path == module.path && modules_[i].build_id == module.build_id) return i;
    }
    const auto keep = [this](std::string_view text) {
      char* const copy = detail::create_array<char>(arena_, text.size() + 1);
      return std::string_view(copy, copy != nullptr ? text.copy(copy, text.size()) : 0);
    };
    modules_[module_count_] = {keep(module.path), keep(module.build_id)};
    return module_count_++;
  }

  Mapping mappings_[max_mappings]{};
  SingleWriter<std::uint32_t> mapping_count_;
  SingleWriter<std::uint64_t> unloads_;
  SingleWriter<int> unloading_;

  SingleWriter<bool> is_locked_;  // Only by signal handlers, which nothing interrupts.
  Module modules_[max_modules];
  std::uint32_t module_count_ = 0;
  detail::Arena arena_;
  char buffer_[8192]{};
};

inline Modules modules;

}  // namespace perfscope::stacks

#endif
