// Walks a thread's stack from a signal handler, without frame pointers.
//
// libunwind's walk of the own process takes the loader's lock, and trusts every address. So it is
// only asked how to step out of each new place in the code: it runs on made-up registers, and what
// it does with them is kept as a Step. Later samples replay that, and check every read.

#ifndef PERFSCOPE_PLUGINS_STACKS_UNWINDER_HPP
#define PERFSCOPE_PLUGINS_STACKS_UNWINDER_HPP

#include <dlfcn.h>
#include <libunwind.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <cstdint>
#include <iterator>

#include "modules.hpp"

namespace perfscope::stacks {

struct Registers {
  explicit Registers(const ucontext_t& context) noexcept
#ifdef __x86_64__
      : sp(static_cast<Address>(context.uc_mcontext.gregs[REG_RSP])),
        fp(static_cast<Address>(context.uc_mcontext.gregs[REG_RBP])),
        pc(static_cast<Address>(context.uc_mcontext.gregs[REG_RIP])) {
  }
  static constexpr int numbers[] = {UNW_REG_SP, UNW_X86_64_RBP};
#else
      : sp(context.uc_mcontext.sp),
        fp(context.uc_mcontext.regs[29]),
        link(context.uc_mcontext.regs[30]),
        pc(context.uc_mcontext.pc) {
  }
  static constexpr int numbers[] = {UNW_REG_SP, UNW_AARCH64_X29, UNW_AARCH64_X30};
#endif

  Address sp, fp, link = 0, pc;
};

/// The caller's registers, in terms of the callee's and of a few words on the stack.
struct Step {
  static constexpr unsigned registers = 3, max_loads = 4;

  /// A register or an earlier load, plus a constant.
  struct Term {
    std::uint8_t source;
    std::int32_t offset;
  };

  enum class Result : std::uint8_t { unknown, caller, start_of_thread };

  bool apply(Registers& now, Memory& memory) const noexcept {
    Address values[registers + max_loads]{now.sp, now.fp, now.link};
    const auto value = [&values](Term term) {
      return values[term.source] + static_cast<Address>(std::intptr_t{term.offset});
    };
    for (unsigned i = 0; i < load_count; ++i) {
      if (!memory.read(value(loads[i]), values[registers + i])) return false;
    }
    now.sp = value(sp);
    now.fp = value(fp);
    now.pc = value(pc) << 16U >> 16U;  // Without the signature that Arm may add.
    return true;
  }

  Term loads[max_loads];
  Term sp, fp, pc;
  std::uint8_t load_count;
  Result result;
};

class Libunwind {
 public:
  /// Privately: its functions for exceptions must not stand in for the C++ runtime's.
  bool load() noexcept {
    void* const library = dlopen(PERFSCOPE_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return false;
    const auto find = [library](auto*& function, const char* name) {
      function =
          reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
      return function != nullptr;
    };
    decltype(unw_create_addr_space)* create_space = nullptr;
    if (!find(create_space, PERFSCOPE_QUOTE(unw_create_addr_space)) ||
        !find(init_, PERFSCOPE_QUOTE(unw_init_remote)) || !find(step_, PERFSCOPE_QUOTE(unw_step)) ||
        !find(get_, PERFSCOPE_QUOTE(unw_get_reg)) ||
        !find(search_, PERFSCOPE_QUOTE(UNW_OBJ(dwarf_search_unwind_table))))
      return false;
    unw_accessors_t accessors{};
    accessors.find_proc_info = &find_function;
    accessors.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
    accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int {
      return -UNW_ENOINFO;
    };
    accessors.access_mem = &read_memory;
    accessors.access_reg = &read_register;
    space_ = create_space(&accessors, 0);

    // Its first use opens a pipe that this use never needs, and would take the program's next two
    // descriptors for it.
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    const rlimit none{0, files.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    Memory memory;
    if (space_ != nullptr) learn(0, Mapping{}, memory);
    setrlimit(RLIMIT_NOFILE, &files);
    return space_ != nullptr;
  }

  Step learn(Address address, const Mapping& mapping, Memory& memory) const noexcept {
    Trial trial{*this, address, mapping, memory, {}};
    unw_cursor_t cursor;
    const int stepped = init_(&cursor, space_, &trial) == 0 ? step_(&cursor) : -1;
    const auto take = [&](int number, Step::Term& term) {
      unw_word_t value = 0;
      return get_(&cursor, number, &value) == 0 && decode(value, term);
    };
    Step& step = trial.step;
    if (stepped == 0) step.result = Step::Result::start_of_thread;
    if (stepped > 0 && take(UNW_REG_IP, step.pc) && take(UNW_REG_SP, step.sp) &&
        take(Registers::numbers[1], step.fp))
      step.result = Step::Result::caller;
    return step;
  }

 private:
  struct Trial {
    const Libunwind& library;
    Address address;
    const Mapping& mapping;
    Memory& memory;
    Step step;
  };

  // A made-up value is far from any address, and from the other made-up values.
  static constexpr unw_word_t first_made_up = unw_word_t{1} << 62U, apart = unw_word_t{1} << 29U;

  static constexpr unw_word_t made_up(unsigned source) noexcept {
    return first_made_up + source * apart + apart / 2;
  }

  static bool decode(unw_word_t value, Step::Term& term) noexcept {
    const unw_word_t source = (value - first_made_up) / apart;
    if (source >= Step::registers + Step::max_loads) return false;
    term.source = static_cast<std::uint8_t>(source);
    term.offset = static_cast<std::int32_t>(value - made_up(term.source));
    return true;
  }

  static int read_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int,
                           void* own) noexcept {
    const int* const known =
        std::find(std::begin(Registers::numbers), std::end(Registers::numbers), number);
#ifdef __x86_64__
    const bool is_pc = number == UNW_REG_IP;
#else
    const bool is_pc = number == UNW_AARCH64_PC;
#endif
    if (!is_pc && known == std::end(Registers::numbers)) return -UNW_EBADREG;
    *value = is_pc ? static_cast<Trial*>(own)->address
                   : made_up(static_cast<unsigned>(known - Registers::numbers));
    return 0;
  }

  static int read_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int,
                         void* own) noexcept {
    auto& trial = *static_cast<Trial*>(own);
    Step::Term term{};
    if (!decode(address, term)) return trial.memory.read(address, *value) ? 0 : -UNW_EINVAL;
    Step& step = trial.step;
    unsigned load = 0;
    while (load < step.load_count &&
           (step.loads[load].source != term.source || step.loads[load].offset != term.offset))
      ++load;
    if (load == Step::max_loads) return -UNW_EINVAL;
    if (load == step.load_count) step.loads[step.load_count++] = term;
    *value = made_up(Step::registers + load);
    return 0;
  }

  /// It never says "no information", on which libunwind would guess.
  static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* info,
                           int wants_rules, void* own) noexcept {
    const auto& trial = *static_cast<Trial*>(own);
    struct {
      std::uint32_t encodings, frames, count;
    } header{};
    constexpr std::uint32_t usual_encodings = 0x3b031b01;
    if (!trial.memory.read(trial.mapping.unwind_table, header) ||
        header.encodings != usual_encodings)
      return -UNW_EINVAL;
    unw_dyn_info_t index{};
    index.format = UNW_INFO_FORMAT_REMOTE_TABLE;
    index.start_ip = trial.mapping.begin;
    index.end_ip = trial.mapping.end;
    index.u.rti.segbase = trial.mapping.unwind_table;
    index.u.rti.table_data = trial.mapping.unwind_table + sizeof header;
    index.u.rti.table_len = header.count;
    const bool is_inside = address >= index.start_ip && address < index.end_ip;
    return is_inside && trial.library.search_(space, address, &index, info, wants_rules, own) == 0
               ? 0
               : -UNW_EINVAL;
  }

  unw_addr_space_t space_ = nullptr;
  decltype(unw_init_remote)* init_ = nullptr;
  decltype(unw_step)* step_ = nullptr;
  decltype(unw_get_reg)* get_ = nullptr;
  int (*search_)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*, unw_proc_info_t*, int,
                 void*) = nullptr;
};

inline Libunwind libunwind;

/// One thread's. Its memory must start as zeros.
class Unwinder {
 public:
  /// Calls `visit(mapping, address, registers)` for each frame from the innermost, with its
  /// caller's registers, until that returns false. False if the stack could not be followed so far.
  template <class Visit>
  bool walk(Registers registers, Visit visit) noexcept {
    Memory memory;
    modules.sample_begins();
    // A call can be the last instruction of its function, so a caller's address is one less.
    for (Address address = registers.pc;; address = registers.pc - 1) {
      const Known* const known = find(address, memory);
      if (known == nullptr) return false;
      const Step& step = known->step;
      const bool has_caller = step.result == Step::Result::caller && step.apply(registers, memory);
      if (!visit(*known->mapping, address, registers)) return true;
      if (!has_caller) return step.result == Step::Result::start_of_thread;
    }
  }

 private:
  struct Known {
    Address address;
    const Mapping* mapping;
    Step step;
  };

  const Known* find(Address address, Memory& memory) noexcept {
    Known& known = known_[detail::mix(address, 0) % std::size(known_)];
    if (known.mapping != nullptr && known.address == address && modules.is_current(*known.mapping))
      return &known;
    const Mapping* const mapping = modules.find(address, memory);
    if (mapping == nullptr) return nullptr;
    if (known.address != address || known.mapping != mapping)
      known = {address, mapping, libunwind.learn(address, *mapping, memory)};
    return &known;
  }

  Known known_[2048];
};

}  // namespace perfscope::stacks

#endif
