// The kernels in what nvcc and hipcc print about resources. Other lines of a build log are passed
// over.

#ifndef PERFSCOPE_TOOLS_INPUT_RESOURCE_REPORT_HPP
#define PERFSCOPE_TOOLS_INPUT_RESOURCE_REPORT_HPP

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <perfscope/analysis/gpu/architectures.hpp>
#include <perfscope/detail/os/symbols.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/file.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

struct Kernel {
  std::string name;
  std::string architecture;  ///< Empty if the report does not say.
  KernelResources resources;
  std::optional<int> local_bytes;
  std::optional<int> spilled_bytes;  ///< NVIDIA counts the bytes stored, and AMD the registers.
  std::optional<int> spilled_registers;
  bool is_linked = false;  ///< The figures are nvlink's.
  Occupancy occupancy;
};

class ResourceReport {
 public:
  static std::vector<Kernel> read(const std::string& path) {
    std::string buffer;
    ResourceReport report(path);
    for (std::string_view rest = read_file(path, buffer); !rest.empty();) {
      const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size() - 1);
      report.line_ =
          detail::take_item(rest, rest[end] == '\r' && rest.substr(end, 2) != "\r\n" ? '\r' : '\n');
      ++report.line_number_;
      report.read_ptxas();
      report.read_nvlink();
      report.read_amd();
    }
    report.expect_no_open_kernel();
    if (report.kernels_.empty()) {
      reject_file(path,
                  "it lists no kernel; compile with `nvcc --resource-usage` or `hipcc "
                  "-Rpass-analysis=kernel-resource-usage`, and keep stderr; with -rdc, the link "
                  "prints them");
    }
    return std::move(report.kernels_);
  }

 private:
  explicit ResourceReport(const std::string& path) : path_(path) {}

  void read_ptxas() {
    if (word_after("nvlink")) return;
    if (const auto name = word_after("Compiling entry function '")) {
      expect_no_open_kernel();
      start(*name, word_after("' for '").value_or(""));
      is_kernel_ = true;
    }
    if (const auto name = word_after("Function properties for "))
      in_callee_ = !open_ || *name != open_->name;
    if (open_ && !in_callee_) {
      take(open_->local_bytes, number_before(" bytes stack frame"));
      take(open_->spilled_bytes, number_before(" bytes spill stores"));
    }
    if (word_after("ptxas") && word_after(": Used ")) finish_nvidia();
  }

  /// With -rdc, only the linker knows what a kernel needs together with the functions it calls.
  void read_nvlink() {
    if (!word_after("nvlink info")) return;
    if (const auto name = word_after("Function properties for '")) {
      expect_no_open_kernel();
      const std::string_view target = word_after("(target: ").value_or("");
      start(*name, target.substr(0, target.find(')')));
      is_kernel_ = true;
    }
    if (word_after(": used ")) {
      if (open_) {
        open_->is_linked = true;
        take(open_->local_bytes, number_before(" stack"));
      }
      finish_nvidia();
    }
  }

  void finish_nvidia() {
    const std::optional<int> registers = number_before(" registers");
    if (!open_ || !registers) reject_line("is cut short, or follows no kernel's name");
    open_->resources.registers_per_thread = *registers;
    take(open_->resources.barriers, number_before(" barriers"));
    finish(number_before(" bytes smem").value_or(0));
  }

  /// The remarks of -Rpass-analysis, or the comments in the assembly of -S.
  void read_amd() {
    if (const auto target = word_after("amdgcn-amd-amdhsa--")) amd_target_ = *target;
    for (const char* label : {"Function Name: ", "-- Begin function "}) {
      if (const auto name = word_after(label)) start(*name, amd_target_);
    }
    if (!open_) return;
    KernelResources& resources = open_->resources;
    take(resources.scalar_registers, number_after({" SGPRs: ", " TotalSGPRs: ", "NumSgprs: "}));
    take(resources.registers_per_thread, number_after({" VGPRs: ", " NumVgprs: "}));
    take(resources.accumulator_registers, number_after({" AGPRs: ", " NumAgprs: "}));
    take(open_->local_bytes, number_after({"ScratchSize [bytes/lane]: ", "ScratchSize: "}));
    if (const auto spills = number_after({"GPRs Spill: "}))
      open_->spilled_registers = open_->spilled_registers.value_or(0) + *spills;
    // Only kernels have this figure, and it is their last.
    if (const auto shared = number_after({"LDS Size [bytes/block]: ", "LDSByteSize: "}))
      finish(*shared);
  }

  void start(std::string_view name, std::string_view architecture) {
    open_.emplace();
    open_->name = name;
    open_->architecture = architecture;
    in_callee_ = false;
  }

  void finish(int shared_bytes) {
    open_->resources.static_shared_bytes = static_cast<std::size_t>(shared_bytes);
    open_->name = detail::readable_symbol(open_->name);
    kernels_.push_back(std::move(*open_));
    open_.reset();
    is_kernel_ = false;
  }

  void expect_no_open_kernel() const {
    if (!is_kernel_) return;
    reject_file(path_, fmt::format("the figures of {} are missing; the report is truncated, or "
                                   "mixes the output of parallel jobs",
                                   detail::quoted(open_->name)));
  }

  [[noreturn]] void reject_line(std::string_view problem) const {
    reject_file(path_, fmt::format("line {} {}", line_number_, problem));
  }

  template <class T>
  static void take(T& target, std::optional<int> number) {
    if (number) target = *number;
  }

  [[nodiscard]] std::optional<std::string_view> word_after(std::string_view label) const {
    const std::size_t start = line_.find(label);
    if (start == std::string_view::npos) return std::nullopt;
    const std::string_view rest = line_.substr(start + label.size());
    return rest.substr(0, rest.find_first_of(" \t'\"\x1b"));
  }

  [[nodiscard]] std::optional<int> number_after(
      std::initializer_list<std::string_view> labels) const {
    for (const std::string_view label : labels) {
      if (const auto word = word_after(label)) return number(*word);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<int> number_before(std::string_view label) const {
    const std::size_t end = line_.find(label);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view head = line_.substr(0, end);
    return number(head.substr(head.find_last_of(" \t") + 1));
  }

  [[nodiscard]] int number(std::string_view word) const {
    const std::optional<std::uint64_t> count = detail::parse_count(word);
    if (!count || *count > 1'000'000'000)
      reject_line(fmt::format("has {} in place of a count", detail::quoted(word)));
    return static_cast<int>(*count);
  }

  const std::string& path_;
  std::string_view line_;
  std::size_t line_number_ = 0;
  std::vector<Kernel> kernels_;
  std::optional<Kernel> open_;
  bool is_kernel_ = false;  // AMD's reports also list plain functions, which never finish.
  bool in_callee_ = false;
  std::string amd_target_;
};

/// Replaces ptxas's figures of a kernel by nvlink's. nvlink names the architecture only if there
/// are several. Spills are known only to ptxas, and leave out the callees'.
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

/// The calculator adds the shared memory that the driver reserves, so it must not count twice.
inline void leave_out_reserved_memory(Kernel& kernel) {
  const detail::Architecture* const known = detail::find_architecture(kernel.architecture);
  if (!kernel.is_linked || known == nullptr || !known->linker_counts_reserved) return;
  const auto reserved = static_cast<std::size_t>(known->unit.shared_reserved_per_block);
  std::size_t& bytes = kernel.resources.static_shared_bytes;
  if (bytes >= reserved) bytes -= reserved;
}

}  // namespace perfscope::tool

#endif
