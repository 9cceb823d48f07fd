// Makes a launch's memory from the words of the command line.

#ifndef PERFSCOPE_TOOLS_KERNEL_ARGUMENTS_HPP
#define PERFSCOPE_TOOLS_KERNEL_ARGUMENTS_HPP

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <perfscope/detail/text/code_names.hpp>
#include <string>
#include <vector>

#include "decode.hpp"
#include "memory.hpp"

namespace perfscope::tool::kernel {

inline Extent extent_named(const char* option, std::string_view text, const Extent& most) {
  Extent extent{{1, 1, 1}};
  std::string_view rest = text;
  for (std::size_t axis = 0; axis == 0 || !rest.empty(); ++axis) {
    const std::optional<std::uint64_t> side = detail::parse_count(detail::take_item(rest));
    if (axis == 3 || !side || *side == 0 || *side > most[axis])
      fail("{} takes X[,Y[,Z]], from 1 up to {},{},{}; not {}.", option, most[0], most[1], most[2],
           detail::quoted(text));
    extent[axis] = *side;
  }
  return extent;
}

inline std::size_t size_named(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_real(text.substr(0, digits));
  for (const auto& [unit, factor] : {std::pair("", 1.0),
                                     {"B", 1},
                                     {"kB", 1e3},
                                     {"MB", 1e6},
                                     {"GB", 1e9},
                                     {"KiB", 0x1p10},
                                     {"MiB", 0x1p20},
                                     {"GiB", 0x1p30},
                                     {"K", 0x1p10},
                                     {"M", 0x1p20},
                                     {"G", 0x1p30}}) {
    if (number && detail::iequals(detail::trim(text.substr(digits)), unit) &&
        *number * factor <= 0x1p38)
      return static_cast<std::size_t>(*number * factor);
  }
  fail("{} is no size, such as 4096, 64KiB or 256MiB, of at most 256 GiB.", detail::quoted(text));
}

/// From "", "zeros", "random", "random:f64" or "random:1000".
inline std::optional<Buffer::Random> content_named(std::string_view text) {
  std::string_view rest = text;
  const std::string_view sort = detail::take_item(rest, ':');
  if (text.empty() || detail::iequals(text, "zeros")) return std::nullopt;
  const std::optional<Type> type = type_named(rest.empty() ? "f32" : rest);
  const std::uint64_t bound = detail::parse_count(rest).value_or(0);
  if (detail::iequals(sort, "random") && type && type->is_float() && type->packed == 1)
    return Buffer::Random{*type};
  if (detail::iequals(sort, "random") && bound > 0) return Buffer::Random{{Type::unsigned_}, bound};
  fail("A buffer holds zeros, random, random:f64 or random:N, not {}.", detail::quoted(text));
}

class Arguments {
 public:
  Arguments(const Program& program, Launch& launch) : program_(program), launch_(launch) {
    for (const Variable& each : program.variables)
      launch.memory.emplace_back(detail::printable(each.name), each.bytes).copy_in(each.initial);
  }

  void pass(const std::vector<std::string>& arguments) {
    if (arguments.size() != program_.parameters.size())
      fail("The kernel has {}, but --arg is given {}.",
           counted(program_.parameters.size(), "parameter"), counted(arguments.size(), "time"));
    for (number_ = 1; number_ <= arguments.size(); ++number_) {
      const Parameter& parameter = program_.parameters[number_ - 1];
      const std::string_view text = detail::trim(arguments[number_ - 1]);
      const bool is_struct = parameter.bytes != parameter.type.bytes();
      const std::string bytes = is_struct ? fields(text) : scalar(text, parameter.type);
      if (bytes.size() > parameter.bytes || bytes.size() + 16 <= parameter.bytes)
        fail("Parameter {} has {} bytes, but {} has {}.", number_, parameter.bytes,
             detail::quoted(text), bytes.size());
      bytes.copy(launch_.memory[0].at(parameter.offset), bytes.size());
    }
  }

  /// From "NAME=random" or "NAME=file:PATH", for a __constant__ or __device__ variable.
  void set(std::string_view text) {
    const std::string_view name = detail::take_item(text, '=');
    for (std::size_t i = 1; i < program_.variables.size(); ++i) {
      if (program_.variables[i].name != name) continue;
      Buffer made = detail::starts_with(text, "file:")
                        ? from_file(text.substr(5))
                        : Buffer(std::string(name), launch_.memory[i].size, content_named(text));
      if (made.size > launch_.memory[i].size)
        fail("The file is larger than the {} bytes of {}.", launch_.memory[i].size,
             launch_.memory[i].name);
      launch_.has_data |= detail::starts_with(text, "file:") || content_named(text);
      return launch_.memory[i].copy_in(made.whole());
    }
    fail("The PTX has no variable {}.", detail::quoted(name));
  }

  /// The first buffer of that argument, counting from 1.
  [[nodiscard]] Buffer& buffer_of(std::string_view number) const {
    const auto found = buffers_.find(detail::parse_count(number).value_or(0));
    if (found == buffers_.end())
      fail("Argument {} is no buffer. The first argument is 1.", detail::quoted(number));
    return launch_.memory[found->second];
  }

 private:
  [[nodiscard]] Buffer from_file(std::string_view name) const {
    const std::string path(name);
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path, error);
    if (error) reject_file(path, error.message());
    Buffer buffer(fmt::format("argument {}", number_), size);
    if (!std::ifstream(path).read(buffer.at(0), static_cast<std::streamsize>(size)))
      reject_file(path, "it cannot be read");
    return buffer;
  }

  std::uint64_t add_buffer(std::string_view text) {
    const bool is_file = detail::iequals(detail::take_item(text, ':'), "file");
    const std::size_t size = is_file ? 0 : size_named(detail::take_item(text, ':'));
    launch_.has_data = launch_.has_data || is_file || content_named(text);
    buffers_.emplace(number_, launch_.memory.size());
    launch_.memory.push_back(
        is_file ? from_file(text)
                : Buffer(fmt::format("argument {}", number_), size, content_named(text)));
    return address_of_allocation(launch_.memory.size() - 1);
  }

  static bool is_buffer(std::string_view text) {
    const std::string_view sort = detail::take_item(text, ':');
    return detail::iequals(sort, "buffer") || detail::iequals(sort, "file");
  }

  /// Newer PTX does not say whether a parameter is a real, so then a decimal point does.
  std::string scalar(std::string_view text, Type type) {
    if (type.sort == Type::bits && !is_buffer(text) && text.find('.') != std::string_view::npos)
      type.sort = Type::ieee;
    std::uint64_t bits = 0;
    const std::optional<double> real = parse_real(text);
    if (is_buffer(text) && type.width == 64 && !type.is_float()) {
      bits = add_buffer(text);
    } else if (real && type.is_float()) {
      bits = rounded(*real, type);
    } else if (real && *real == std::floor(*real) && *real >= -std::ldexp(1, type.width - 1) &&
               *real <= std::ldexp(1, type.width) - 1) {
      bits =
          detail::parse_count(text).value_or(static_cast<std::uint64_t>(static_cast<I128>(*real)));
    } else {
      fail("Parameter {} takes {} of {} bits{}, not {}.", number_,
           type.is_float() ? "a real" : "an integer", type.width,
           type.width == 64 && !type.is_float() ? ", buffer:SIZE or file:PATH" : "",
           detail::quoted(text));
    }
    return {reinterpret_cast<const char*>(&bits), type.bytes()};
  }

  /// From a list such as "buffer:1MiB,s32:5,f64:0.5". Each field is aligned to its size.
  std::string fields(std::string_view rest) {
    std::string bytes;
    while (!rest.empty()) {
      std::string_view field = detail::take_item(rest);
      const std::optional<Type> type =
          type_named(is_buffer(field) ? "u64" : detail::take_item(field, ':'));
      if (!type || type->bytes() == 0)
        fail("Parameter {} is a struct. List its fields, as in buffer:1MiB,s32:5,f64:0.5.",
             number_);
      bytes.resize((bytes.size() + type->bytes() - 1) / type->bytes() * type->bytes());
      bytes += scalar(field, *type);
    }
    return bytes;
  }

  const Program& program_;
  Launch& launch_;
  std::size_t number_ = 0;
  std::map<std::size_t, std::size_t> buffers_;
};

}  // namespace perfscope::tool::kernel

#endif
