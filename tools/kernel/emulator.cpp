#include "emulator.hpp"

#include <algorithm>
#include <cstdlib>
#include <perfscope/detail/text/code_names.hpp>
#include <unordered_set>

#include "collectives.hpp"

namespace perfscope::tool::kernel {

/// Threads of a warp that are at one place.
struct Group {
  std::uint32_t block = 0;
  Lanes lanes = 0;
  bool waits = false;  // At a barrier, before `block`.
};

/// Its pages cost nothing until they are touched.
template <class T>
std::unique_ptr<T[], void (*)(void*)> zeroed(std::size_t count) {
  void* const memory = std::calloc(count + 1, sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return {static_cast<T*>(memory), &std::free};
}

struct Storage {
  explicit Storage(const Program& program)
      : registers(zeroed<Values>(program.registers)),
        local(zeroed<char>(warp_size * program.local_bytes)) {}

  std::unique_ptr<Values[], void (*)(void*)> registers;
  std::unique_ptr<char[], void (*)(void*)> local;
};

struct Warp {
  [[nodiscard]] bool can_run() const {
    return std::any_of(groups.begin(), groups.end(),
                       [](const Group& group) { return !group.waits; });
  }

  std::uint64_t number = 0;
  std::vector<Group> groups;
  std::unique_ptr<Storage> storage;  // From its start to its end.
  std::uint64_t instructions = 0;
  WarpTrace* trace = nullptr;
  std::unordered_set<std::uint64_t> loaded;
};

class Emulator::Block {
 public:
  Block(const Program& source, Launch& wanted)
      : program(source), launch(wanted), habits(source.instructions.size()) {}

  void start(const Extent& index) {
    index_ = index;
    run_so_far_ = 0;
    for (Warp& warp : warps) retire(warp);
    warps.resize((launch.block.volume() + warp_size - 1) / warp_size);
    shared_.assign(program.shared_bytes, 0);
    dynamic_shared_.assign(launch.dynamic_shared_bytes, 0);
    for (std::size_t i = 0; i < warps.size(); ++i) {
      warps[i] = {};
      warps[i].number = i;
      warps[i].groups = {
          {0, static_cast<Lanes>(low_bits(~U64{0}, launch.block.volume() - i * warp_size))}};
    }
  }

  /// Until each warp has ended, or some have run `limit` instructions and the rest wait for them.
  void run(std::uint64_t limit) {
    do {
      for (Warp& warp : warps) run(warp, limit);
    } while (pass_barrier());
  }

  void run(Warp& warp, std::uint64_t limit) {
    warp_ = &warp;
    while (warp.instructions < limit && warp.can_run()) {
      if (!warp.storage) begin_warp();
      const auto next = std::min_element(warp.groups.begin(), warp.groups.end(),
                                         [this](const Group& a, const Group& b) {
                                           return std::pair(a.waits, program.blocks[a.block].rank) <
                                                  std::pair(b.waits, program.blocks[b.block].rank);
                                         });
      const Group group = *next;
      warp.groups.erase(next);
      run_basic_block(group);
    }
    if (warp.groups.empty()) retire(warp);
  }

  const Program& program;
  Launch& launch;
  std::vector<Habits> habits;
  std::vector<Warp> warps;

 private:
  void retire(Warp& warp) {
    if (warp.storage) spare_.push_back(std::move(warp.storage));
  }

  [[nodiscard]] Extent thread_of(unsigned lane) const {
    const std::uint64_t thread = warp_->number * warp_size + lane;
    return {{thread % launch.block[0], thread / launch.block[0] % launch.block[1],
             thread / launch.block[0] / launch.block[1]}};
  }

  void begin_warp() {
    if (spare_.empty()) spare_.push_back(std::make_unique<Storage>(program));
    warp_->storage = std::move(spare_.back());
    spare_.pop_back();
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto set = [&](Operand special, std::uint64_t value) {
        register_at(special)[lane] = value;
      };
      for (Operand axis = 0; axis < 3; ++axis) {
        set(tid + axis, thread_of(lane)[axis]);
        set(ntid + axis, launch.block[axis]);
        set(ctaid + axis, index_[axis]);
        set(nctaid + axis, launch.grid[axis]);
      }
      const U64 own = U64{1} << lane;
      for (const auto& [special, value] : {std::pair<Operand, U64>(laneid, lane),
                                           {warpid, warp_->number},
                                           {lanemask_eq, own},
                                           {lanemask_lt, own - 1},
                                           {lanemask_le, 2 * own - 1},
                                           {lanemask_gt, ~(2 * own - 1)},
                                           {lanemask_ge, ~(own - 1)},
                                           {dynamic_smem_size, launch.dynamic_shared_bytes}})
        set(special, value);
    }
  }

  Values& register_at(Operand operand) { return warp_->storage->registers[operand]; }

  const Values& value_of(Operand operand) {
    if (operand == clock) register_at(clock).fill(warp_->instructions);
    return operand >= first_constant ? program.constants[operand - first_constant]
                                     : register_at(operand);
  }

  void write(Operand target, const Values& values, Lanes active) {
    Values& own = register_at(target);
    if (active == ~Lanes{0}) return void(own = values);
    for_each_lane(active, [&](unsigned lane) { own[lane] = values[lane]; });
  }

  [[noreturn]] void stop(const Instruction& is, Lanes lanes, std::string_view cause) const {
    const Extent thread = thread_of(static_cast<unsigned>(__builtin_ctz(lanes)));
    const std::string source =
        is.source.number > 0
            ? fmt::format(" ({}:{})",
                          detail::printable(detail::base_name(program.files[is.source.file])),
                          is.source.number)
            : "";
    reject_file(program.path,
                fmt::format("line {}{}: in thread {},{},{} of block {},{},{}, {} {}", is.ptx_line,
                            source, thread[0], thread[1], thread[2], index_[0], index_[1],
                            index_[2], detail::quoted(is.name), cause));
  }

  void go_to(std::uint32_t block, Lanes lanes, bool waits = false) {
    if (lanes == 0) return;
    for (Group& group : warp_->groups) {
      if (group.block == block && group.waits == waits) return void(group.lanes |= lanes);
    }
    warp_->groups.push_back({block, lanes, waits});
  }

  void run_basic_block(Group group) {
    const BasicBlock& block = program.blocks[group.block];
    warp_->instructions += block.end - block.begin;
    if ((run_so_far_ += block.end - block.begin) > launch.most_instructions)
      stop(program.instructions[block.end - 1], group.lanes,
           fmt::format("is in a loop that seems endless: its block has run {} instructions. It may "
                       "wait for data that the buffers lack. If it does end, raise --limit",
                       launch.most_instructions));
    if (warp_->trace != nullptr) warp_->trace->blocks.push_back(group.block);
    for (std::uint32_t at = block.begin; at < block.end; ++at) {
      const Instruction& is = program.instructions[at];
      const Lanes active = is.guard == sink
                               ? group.lanes
                               : group.lanes & lanes_where(value_of(is.guard), is.is_guard_negated);
      habits_ = warp_->trace != nullptr ? &habits[at] : &ignored_;
      const bool branches = is.op == Op::bra || is.op == Op::skip;
      habits_->runs += branches || active != 0 ? 1 : 0;
      if (branches && active != 0 && active != group.lanes) ++habits_->diverged;
      if (is.accesses_memory() && warp_->trace != nullptr) warp_->trace->accesses.emplace_back();
      if (active != 0) execute(is, active);
      if (is.ends_block()) group.lanes &= ~active;
    }
    go_to(group.block + 1, group.lanes);
  }

  void execute(const Instruction& is, Lanes active) {
    if (is.accesses_memory()) return access(is, active);
    if (is.op >= Op::bar) return steer(is, active);
    std::array<const Values*, 4> in{};
    for (std::size_t i = 0; i < in.size(); ++i)
      in[i] = &value_of(i < is.in.size() ? is.in[i] : sink);
    if (is.op >= Op::shfl) {
      exchange(is, in, active, results_);
    } else {
      if (is.has(Modifier::cc)) results_[3] = register_at(carry);
      if (!Arithmetic(is, in, results_)
               .run(is.has(Modifier::cc) ? results_[3] : register_at(carry)))
        stop(is, active, "is not modelled");
      if (is.has(Modifier::cc)) write(carry, results_[3], active);
    }
    for (std::size_t i = 0; i < std::min(is.out.size(), std::size(results_)); ++i)
      write(is.out[i], results_[i], active);
  }

  void steer(const Instruction& is, Lanes active) {
    const auto block_at = [&](std::size_t target) {
      return program.instructions[is.targets[target]].block;
    };
    switch (is.op) {
      case Op::bra: return go_to(block_at(0), active);
      case Op::brx: {
        const std::size_t before = warp_->groups.size();
        for_each_lane(active, [&](unsigned lane) {
          const U64 target = low_bits(value_of(is.in[0])[lane], 32);
          if (target >= is.targets.size()) stop(is, 1U << lane, "has no such target");
          go_to(block_at(target), 1U << lane);
        });
        if (warp_->groups.size() > before + 1) ++habits_->diverged;
        return;
      }
      case Op::bar:
        if (is.is_barrier()) go_to(is.block + 1, active, true);
        return;
      case Op::trap:
        stop(is, active,
             is.name == "__assertfail" ? "reports a failed assertion" : "stops the kernel");
      case Op::call:
        stop(is, active, "is called, and a recursive, indirect or external call is not modelled");
      case Op::not_modelled: stop(is, active, "is not modelled");
      default: return;
    }
  }

  /// False unless all threads that have not ended are at a barrier.
  bool pass_barrier() {
    if (std::any_of(warps.begin(), warps.end(), [](const Warp& warp) { return warp.can_run(); }))
      return false;
    const auto for_each_waiting = [this](auto visit) {
      for (Warp& warp : warps) {
        warp_ = &warp;
        for (Group& group : warp.groups)
          visit(group, program.instructions[program.blocks[group.block].begin - 1]);
      }
    };
    int all = 0;
    int votes = 0;
    for_each_waiting([&](const Group& group, const Instruction& barrier) {
      all += __builtin_popcount(group.lanes);
      votes += __builtin_popcount(group.lanes &
                                  lanes_where(value_of(barrier.in.back()), barrier.is_negated));
    });
    for_each_waiting([&](Group& group, const Instruction& barrier) {
      group.waits = false;
      const bool holds = barrier.has(Modifier::and_) ? votes == all : votes > 0;
      results_[0].fill(barrier.has(Modifier::popc) ? static_cast<U64>(votes) : holds ? 1 : 0);
      if (!barrier.out.empty()) write(barrier.out[0], results_[0], group.lanes);
    });
    return all > 0;
  }

  char* locate(const Instruction& is, unsigned lane, U64 address, std::size_t bytes) {
    const U64 number = address >> offset_bits;
    U64 offset = low_bits(address, offset_bits);
    const auto check = [&](std::size_t size, std::string_view name) {
      if (offset + bytes > size)
        stop(is, 1U << lane,
             fmt::format("is out of bounds: it touches byte {} of {}, which has {}",
                         offset + bytes - 1, name, size));
      if ((offset & (bytes - 1)) != 0)
        stop(is, 1U << lane,
             fmt::format("is misaligned: it touches {} bytes at byte {} of {}", bytes, offset,
                         name));
    };
    if (number - 3 < launch.memory.size() && offset >> (offset_bits - 1) == 0) {
      Buffer& buffer = launch.memory[number - 3];
      return check(buffer.size, buffer.name), buffer.at(offset);
    }
    if (address - offset == local_window && offset >> 32U == 0)
      return check(program.local_bytes, "local memory"),
             &warp_->storage->local[lane * program.local_bytes + offset];
    if (address - offset != shared_window)
      stop(is, 1U << lane,
           fmt::format(
               "is out of bounds: the address {:#x} is in no buffer, or before the start of one",
               address));
    if (offset < dynamic_shared_start)
      return check(shared_.size(), "shared memory"), &shared_[offset];
    offset -= dynamic_shared_start;
    return check(dynamic_shared_.size(), "the dynamic shared memory that --shared gives"),
           &dynamic_shared_[offset];
  }

  static U64 read(const char* place, std::size_t bytes) {
    U64 value = 0;
    bytes == 4 ? std::memcpy(&value, place, 4)
               : std::memcpy(&value, place, bytes);  // The usual size is inlined.
    return value;
  }

  void access(const Instruction& is, Lanes active) {
    const std::size_t size = is.type.bytes();
    const std::size_t length = is.op == Op::st   ? is.in.size() - 1
                               : is.op == Op::ld ? is.out.size()
                                                 : 1;
    const Type whole{is.type.sort, static_cast<std::uint8_t>(8 * size)};
    const bool is_shared = is.has(Modifier::shared);
    const Values& base = value_of(is.in[0]);
    Values addresses{};
    Values contents{};  // A digest of what each thread moves.
    bool changes_memory = false;
    for_each_lane(active, [&](unsigned lane) {
      const U64 address = base[lane] + static_cast<U64>(is.offset);
      addresses[lane] = is_shared ? shared_window + low_bits(address, 32) : address;
      char* place = locate(is, lane, addresses[lane], size * length);
      for (std::size_t i = 0; i < length; ++i, place += size) {
        U64 value = results_[i][lane] = extended(read(place, size), whole);
        if (is.op != Op::ld) {
          const U64 given = value_of(is.in[1 + i])[lane];
          const U64 old = value;
          value = extended(
              is.op == Op::st ? given : combine(is, old, given, value_of(is.in.back())[lane]),
              whole);
          changes_memory = changes_memory || value != results_[i][lane];
          std::memcpy(place, &value, size);
        }
        contents[lane] = contents[lane] * 31 + value;
      }
    });
    for (std::size_t i = 0; i < std::min(is.out.size(), length); ++i)
      write(is.out[i], results_[i], active);
    if (warp_->trace != nullptr && !is.has(Modifier::param))
      record(is, active, addresses, size * length, contents, changes_memory);
  }

  void record(const Instruction& is, Lanes active, Values& addresses, std::size_t bytes,
              const Values& contents, bool changes_memory) {
    const auto first = static_cast<unsigned>(__builtin_ctz(active));
    const U64 window = addresses[first] >> offset_bits << offset_bits;
    if (window == local_window)  // The threads' copies of each place lie side by side.
      for_each_lane(active, [&](unsigned lane) {
        addresses[lane] =
            window + (warp_->number << 32U) + (addresses[lane] - window) * warp_size + lane * bytes;
      });
    const Addresses distinct(addresses, active);
    Access& access = warp_->trace->accesses.back();
    access.space = is.has(Modifier::const_)  ? Access::Space::constant
                   : window == shared_window ? Access::Space::shared
                                             : Access::Space::global;
    if (access.space == Access::Space::constant)
      return void(access.passes = static_cast<std::uint8_t>(distinct.count));
    const unsigned passes = distinct.passes(bytes);
    access.passes = static_cast<std::uint8_t>(
        is.op >= Op::atom ? std::max(passes, distinct.most_at_one) : passes);
    const auto needed = [&](U64 unit) {
      const U64 units = (distinct.count * bytes + unit - 1) / unit;
      return static_cast<double>(units);
    };
    if (access.space == Access::Space::shared) {
      habits_->passes += passes;
      habits_->needed_passes += needed(line_bytes);
      return;
    }
    std::vector<Line>& lines = warp_->trace->lines;
    access.first_line = static_cast<std::uint32_t>(lines.size());
    habits_->sectors += distinct.add_lines(lines);
    habits_->needed_sectors += needed(sector_bytes);
    access.line_count = static_cast<std::uint16_t>(lines.size() - access.first_line);
    if (window == local_window || is.op >= Op::atom) return;

    bool are_equal = distinct.count > 1;
    U64 digest = 0;
    for_each_lane(active, [&](unsigned lane) {
      are_equal = are_equal && contents[lane] == contents[first];
      digest = (digest * 1'000'003 + addresses[lane]) * 1'000'003 + contents[lane];
    });
    if (are_equal) ++habits_->all_equal;
    if (is.op == Op::st ? !changes_memory : !warp_->loaded.insert(digest).second)
      ++habits_->redundant;
  }

  Extent index_{};
  std::uint64_t run_so_far_ = 0;
  std::vector<char> shared_, dynamic_shared_;
  std::vector<std::unique_ptr<Storage>> spare_;
  Warp* warp_ = nullptr;
  Habits* habits_ = nullptr;  // Of the instruction at hand.
  Habits ignored_;
  Values results_[4]{};
};

Emulator::Emulator(const Program& program, Launch& launch)
    : block_(std::make_unique<Block>(program, launch)) {}
Emulator::~Emulator() = default;

BlockTrace Emulator::trace(const Extent& block, std::uint64_t limit) {
  block_->start(block);
  BlockTrace trace;
  trace.warps.resize(block_->warps.size());
  for (Warp& warp : block_->warps) warp.trace = &trace.warps[warp.number];
  block_->run(limit);
  for (Warp& warp : block_->warps) {
    warp.trace = nullptr;
    trace.instructions += static_cast<double>(warp.instructions);
    trace.is_cut = trace.is_cut || !warp.groups.empty();
  }
  return trace;
}

double Emulator::finish() {
  std::vector<Warp*> unfinished;
  for (Warp& warp : block_->warps) {
    if (!warp.groups.empty()) unfinished.push_back(&warp);
  }
  const std::size_t few = std::min<std::size_t>(unfinished.size(), 3);
  const auto chosen = [&](std::size_t i) -> Warp& {
    return *unfinished[(2 * i + 1) * unfinished.size() / (2 * few)];
  };
  for (std::size_t i = 0; i < few; ++i) {
    block_->run(chosen(i), UINT64_MAX);
    if (!chosen(i).groups.empty()) block_->run(UINT64_MAX);
  }
  double typical = 0;
  for (std::size_t i = 0; i < few; ++i)
    typical += static_cast<double>(chosen(i).instructions) / static_cast<double>(few);
  double all = 0;
  for (const Warp& warp : block_->warps)
    all += warp.groups.empty() ? static_cast<double>(warp.instructions) : typical;
  return all;
}

void Emulator::run_all() {
  const Extent& grid = block_->launch.grid;
  for (std::uint64_t i = 0; i < grid.volume(); ++i) {
    block_->start({{i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]}});
    block_->run(UINT64_MAX);
  }
}

const std::vector<Habits>& Emulator::habits() const { return block_->habits; }

}  // namespace perfscope::tool::kernel
