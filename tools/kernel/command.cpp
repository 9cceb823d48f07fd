#include "command.hpp"

#include <fmt/format.h>

#include <set>

#include "arguments.hpp"
#include "emulator.hpp"
#include "input/resource_report.hpp"
#include "process/programs.hpp"
#include "report.hpp"
#include "support/outputs.hpp"
#include "support/scratch_folder.hpp"

namespace perfscope::tool::kernel {
namespace {

class KernelCommand : public Command {
 public:
  Usage usage() override {
    return {
        "kernel",
        "Predict a CUDA kernel's time and bottleneck from its PTX, with no GPU",
        R"(
  nvcc -arch=sm_80 -lineinfo --ptx scale.cu
  perfscope kernel scale.ptx --gpu a100 --grid 65536 --block 256 --arg buffer:64MiB --arg 2.5)",
        {{"FILE", "", "The PTX", &path_, true},
         {"--gpu", "NAME", "Such as v100, a100, h100, a4000 or rtx3090, or a file of parameters",
          &gpu_, true},
         {"--name", "NAME", "The kernel, if the file has several", &name_},
         {"--grid", "X[,Y[,Z]]", "Blocks in the grid", &grid_, true},
         {"--block", "X[,Y[,Z]]", "Threads in a block", &block_, true},
         {"--shared", "SIZE", "Dynamic shared memory for each block", &shared_},
         {"--arg", "VALUE",
          "One for each parameter: a number, buffer:SIZE, buffer:SIZE:random or file:PATH",
          &arguments_},
         {"--set", "NAME=DATA",
          "Fill a __constant__ or __device__ variable with random or file:PATH", &variables_},
         {"--registers", "N", "Registers for each thread, in place of asking ptxas", &registers_},
         {"--limit", "N",
          "Stop with an error if a block runs more instructions than this (10000000)", &limit_},
         {"--save", "N=PATH", "Run the whole grid, and write the buffer of argument N", &saves_},
         outputs_.path_option(),
         outputs_.format_option()}};
  }

  ExitStatus run() override {
    outputs_.check({path_, gpu_});
    Report report;
    report.gpu = find_gpu(gpu_);
    std::string buffer;
    const std::string_view text = read_file(path_, buffer);
    const Program program = read_program(text, path_, name_);
    Launch launch;
    prepare(program, launch);
    report.name = detail::without_signature(detail::readable_symbol(std::string(program.name)));
    report.fit = find_fit(text, program, launch, report.gpu);
    report.prediction = predict(program, launch, report.gpu, report.fit);
    report.remarks = find_remarks(program, report.prediction.habits, launch.has_data);
    report.notes = notes_on(program, launch, report.prediction);
    if (!saves_.empty()) save_results(program);
    outputs_.write(report);
    return fine;
  }

 private:
  Arguments prepare(const Program& program, Launch& launch) const {
    launch.grid = extent_named("--grid", grid_, {{INT32_MAX, 65535, 65535}});
    launch.block = extent_named("--block", block_, {{1024, 1024, 64}});
    if (launch.block.volume() > 1024)
      fail("A block has at most 1024 threads, not {}.", launch.block.volume());
    launch.dynamic_shared_bytes = size_named(shared_);
    launch.most_instructions = limit_.value_or(0);
    Arguments arguments(program, launch);
    arguments.pass(arguments_);
    for (const std::string& each : variables_) arguments.set(each);
    return arguments;
  }

  /// For the GPU's architecture, unless the PTX is for a later one.
  static Kernel ask_ptxas(std::string_view text, const Program& program, const Gpu& gpu) {
    if (find_program("ptxas").empty())
      fail("ptxas is not on the PATH. Add the CUDA toolkit's bin folder, or give --registers.");
    const auto number_of = [](std::string_view name) {
      return std::strtol(std::string(name.substr(name.find('_') + 1)).c_str(), nullptr, 10);
    };
    const ScratchFolder scratch;
    const std::string copy = scratch.path + "/kernel.ptx";
    const std::string log = scratch.path + "/log";
    std::ofstream(copy) << text;
    const std::string_view target = number_of(program.target) >= number_of(gpu.architecture)
                                        ? program.target
                                        : gpu.architecture;
    if (Supervisor().run(
            {"ptxas", "-v", fmt::format("-arch={}", target),
             fmt::format("--entry={}", program.name), copy, "-o", scratch.path + "/code"},
            log) != 0) {
      std::string line;
      std::getline(std::ifstream(log), line);
      const std::size_t start =
          line.find(copy) != std::string::npos ? line.find(copy) + copy.size() + 2 : 0;
      reject_file(program.path, "ptxas rejects it, so give --registers or mend this: " +
                                    detail::printable(line.substr(std::min(start, line.size()))));
    }
    return ResourceReport::read(log).at(0);
  }

  [[nodiscard]] Fit find_fit(std::string_view text, const Program& program, const Launch& launch,
                             const Gpu& gpu) const {
    if (registers_ && (*registers_ == 0 || *registers_ > 255))
      fail("--registers must be from 1 to 255.");
    Kernel kernel = registers_ ? Kernel{} : ask_ptxas(text, program, gpu);
    KernelResources& needs = kernel.resources;
    if (registers_) needs.registers_per_thread = static_cast<int>(*registers_);
    needs.threads_per_block = static_cast<int>(launch.block.volume());
    needs.static_shared_bytes = program.shared_bytes;
    needs.max_dynamic_shared_bytes = needs.dynamic_shared_bytes = launch.dynamic_shared_bytes;
    const Occupancy occupancy = estimate_occupancy(gpu.architecture, needs).value_or(Occupancy{});
    if (occupancy.blocks_per_unit == 0)
      fail(
          "The kernel cannot launch on {}: a block of {} threads, with {} registers each and {} "
          "bytes of shared memory, is over its limit on {}.",
          detail::printable(gpu.name), needs.threads_per_block, needs.registers_per_thread,
          needs.static_shared_bytes + needs.dynamic_shared_bytes,
          detail::in_words(occupancy.limiter));
    return {needs.registers_per_thread, kernel.spilled_bytes.value_or(0), occupancy};
  }

  static Words notes_on(const Program& program, const Launch& launch,
                        const Prediction& prediction) {
    std::set<std::string> unreached;
    bool prints = false;
    for (std::size_t at = 0; at < program.instructions.size(); ++at) {
      const Instruction& is = program.instructions[at];
      if (is.op == Op::not_modelled || is.op == Op::call)
        unreached.insert(detail::printable(is.name));
      prints = prints || (is.op == Op::print && prediction.habits[at].runs > 0);
    }
    Words notes;
    if (!unreached.empty())
      notes.push_back(
          fmt::format("The blocks that were run did not reach these, which are not modelled: {}.",
                      fmt::join(unreached, ", ")));
    if (prints) notes.emplace_back("The kernel calls printf, whose time is left out.");
    if (prediction.is_in_l2)
      notes.emplace_back(
          "The buffers are small, and so are taken to be in L2 from an earlier launch.");
    if (!launch.has_data)
      notes.emplace_back(
          "All buffers hold zeros. If the kernel's paths or addresses depend on its data, or to "
          "find wasted values, give it random data or a file.");
    notes.emplace_back(
        "On recorded times of two kernels on three Ampere GPUs, this model's median error was "
        "from 6% to 46%. Other kernels and GPUs are untested.");
    return notes;
  }

  /// On fresh memory, since the sample has changed the first.
  void save_results(const Program& program) const {
    Launch launch;
    const Arguments arguments = prepare(program, launch);
    std::vector<std::pair<Buffer*, std::string>> wanted;
    for (std::string_view rest : saves_) {
      Buffer& buffer = arguments.buffer_of(detail::take_item(rest, '='));
      if (rest.empty()) fail("--save takes an argument's number and a path, as in 2=out.bin.");
      wanted.emplace_back(&buffer, rest);
    }
    Emulator(program, launch).run_all();
    for (const auto& [buffer, path] : wanted) {
      if (!(std::ofstream(path) << buffer->whole() << std::flush))
        reject_file(path, system_message(errno));
    }
  }

  std::string path_, gpu_, name_, grid_, block_;
  std::string shared_ = "0";
  Words arguments_, variables_, saves_;
  std::optional<std::uint64_t> registers_;
  std::optional<std::uint64_t> limit_ = 10'000'000;
  Outputs<Report> outputs_{{{".txt", &write_as<PlainText, &describe_report>},
                            {".md", &write_as<Markdown, &describe_report>},
                            {".json", &write_as_json<&fill_report>}}};
};

const Registration<KernelCommand> kernel_command;

}  // namespace
}  // namespace perfscope::tool::kernel
