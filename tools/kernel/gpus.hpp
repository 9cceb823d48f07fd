// The GPUs that the model knows. docs/reference/kernel-model.md gives the figures' sources.

#ifndef PERFSCOPE_TOOLS_KERNEL_GPUS_HPP
#define PERFSCOPE_TOOLS_KERNEL_GPUS_HPP

#include <algorithm>
#include <filesystem>
#include <perfscope/analysis/gpu/architectures.hpp>
#include <string>

#include "input/file.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool::kernel {

/// Latencies are in cycles.
struct Gpu {
  std::string name, architecture;
  double sms, clock_mhz, dram_gb_per_s, l2_mib, l2_bytes_per_cycle, l1_kib;
  double fp64_latency, shared_latency, l1_latency, l2_latency, dram_latency;
};

inline const std::vector<Gpu>& known_gpus() {
  // clang-format off
  static const std::vector<Gpu> gpus{
      {"v100",      "sm_70",  80, 1530,  900,  6, 2048, 128,  8, 20, 20, 180, 400},
      {"a100",      "sm_80", 108, 1410, 1555, 40, 5120, 192,  6, 29, 37, 261, 459},
      {"a100-80gb", "sm_80", 108, 1410, 1935, 40, 5120, 192,  6, 29, 37, 261, 459},
      {"h100",      "sm_90", 132, 1980, 3352, 50, 5120, 256,  6, 29, 37, 261, 459},
      {"h100-pcie", "sm_90", 114, 1755, 2039, 50, 5120, 256,  6, 29, 37, 261, 459},
      {"a40",       "sm_86",  84, 1740,  696,  6, 1536, 128, 64, 29, 39, 226, 480},
      {"a4000",     "sm_86",  48, 1560,  448,  4, 1024, 128, 64, 29, 39, 226, 480},
      {"a6000",     "sm_86",  84, 1800,  768,  6, 1536, 128, 64, 29, 39, 226, 480},
      {"rtx3060",   "sm_86",  28, 1777,  360,  3,  768, 128, 64, 29, 39, 226, 480},
      {"rtx3080-12gb", "sm_86", 70, 1710, 912,  5, 1280, 128, 64, 29, 39, 226, 480},
      {"rtx3090",   "sm_86",  82, 1695,  936,  6, 1536, 128, 64, 29, 39, 226, 480}};
  // clang-format on
  return gpus;
}

inline constexpr std::pair<const char*, double Gpu::*> gpu_figures[] = {
    {"sms", &Gpu::sms},
    {"clock_mhz", &Gpu::clock_mhz},
    {"dram_gb_per_s", &Gpu::dram_gb_per_s},
    {"l2_mib", &Gpu::l2_mib},
    {"l2_bytes_per_cycle", &Gpu::l2_bytes_per_cycle},
    {"l1_kib", &Gpu::l1_kib},
    {"fp64_latency", &Gpu::fp64_latency},
    {"shared_latency", &Gpu::shared_latency},
    {"l1_latency", &Gpu::l1_latency},
    {"l2_latency", &Gpu::l2_latency},
    {"dram_latency", &Gpu::dram_latency}};

/// Case, spaces, dashes and the maker's words do not matter.
inline Gpu gpu_named(std::string_view name) {
  const auto essence = [](std::string_view text) {
    std::string kept;
    for (const char c : text)
      kept += c == ' ' || c == '-' || c == '_' ? "" : std::string(1, detail::to_upper(c));
    for (const std::string_view word : {"NVIDIA", "GEFORCE", "TESLA", "RTX", "40GB", "SXM"}) {
      if (const std::size_t at = kept.find(word); at != std::string::npos)
        kept.erase(at, word.size());
    }
    return kept;
  };
  std::string names;
  for (const Gpu& gpu : known_gpus()) {
    if (essence(gpu.name) == essence(name)) return gpu;
    names += gpu.name + ", ";
  }
  fail("--gpu takes {}or a file of parameters; not {}.", names, detail::quoted(name));
}

/// Lines of "key = value". The first must be "base", which names the GPU whose figures it changes.
inline Gpu read_gpu(const std::string& path) {
  std::string buffer;
  std::optional<Gpu> gpu;
  std::string_view rest = read_file(path, buffer);
  for (int number = 1; !rest.empty(); ++number) {
    std::string_view line =
        detail::take_item(rest, rest.find('\n') != std::string_view::npos ? '\n' : '\r');
    line = detail::take_item(line, '#');
    if (line.empty()) continue;
    const std::string_view key = detail::take_item(line, '=');
    const std::string_view value = detail::trim(line);
    const auto reject = [&](std::string_view cause) {
      reject_file(path, fmt::format("line {}: {}", number, cause));
    };
    const auto* const figure =
        std::find_if(std::begin(gpu_figures), std::end(gpu_figures),
                     [key](auto& each) { return detail::iequals(key, each.first); });
    if (!gpu) {
      if (!detail::iequals(key, "base"))
        reject("it must start with a line such as \"base = a100\"");
      gpu = gpu_named(value);
    } else if (detail::iequals(key, "architecture")) {
      const detail::Architecture* const known = detail::find_architecture(value);
      if (known == nullptr || known->name[0] != 's' || known->singles == 0)
        reject("the architecture " + detail::quoted(value) + " is not modelled");
      gpu->architecture = known->name;
    } else if (figure == std::end(gpu_figures)) {
      reject("the key " + detail::quoted(key) + " is unknown");
    } else if (double& own = *gpu.*figure->second = parse_real(value).value_or(0);
               own < 1 || own > 100'000) {
      reject(fmt::format("{} takes a number from 1 to 100000, not {}", figure->first,
                         detail::quoted(value)));
    }
  }
  if (!gpu) reject_file(path, "it has no parameters");
  gpu->name = path;
  return *gpu;
}

inline Gpu find_gpu(const std::string& name) {
  std::error_code absent;
  return std::filesystem::is_regular_file(name, absent) ? read_gpu(name) : gpu_named(name);
}

}  // namespace perfscope::tool::kernel

#endif
