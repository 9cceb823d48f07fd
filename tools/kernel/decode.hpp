// What an instruction's name means, and how many operands it must have.

#ifndef PERFSCOPE_TOOLS_KERNEL_DECODE_HPP
#define PERFSCOPE_TOOLS_KERNEL_DECODE_HPP

#include <map>
#include <optional>
#include <perfscope/detail/text/code_names.hpp>
#include <string_view>

#include "program.hpp"

namespace perfscope::tool::kernel {

#define PERFSCOPE_NAMES_IN(...) PERFSCOPE_AS_TEXT(__VA_ARGS__)
#define PERFSCOPE_AS_TEXT(...) #__VA_ARGS__

inline std::map<std::string_view, std::size_t> numbered(std::string_view list) {
  std::map<std::string_view, std::size_t> numbers;
  while (!list.empty()) {
    const std::string_view name = detail::take_item(list);
    numbers.emplace(name.substr(0, name.find_last_not_of('_') + 1), numbers.size());
  }
  return numbers;
}

inline std::optional<Type> type_named(std::string_view name) {
  static const std::map<std::string_view, Type> types{
      {"pred", {Type::predicate, 1}},    {"b8", {Type::bits, 8}},
      {"b16", {Type::bits, 16}},         {"b32", {Type::bits, 32}},
      {"b64", {Type::bits, 64}},         {"u8", {Type::unsigned_, 8}},
      {"u16", {Type::unsigned_, 16}},    {"u32", {Type::unsigned_, 32}},
      {"u64", {Type::unsigned_, 64}},    {"s8", {Type::signed_, 8}},
      {"s16", {Type::signed_, 16}},      {"s32", {Type::signed_, 32}},
      {"s64", {Type::signed_, 64}},      {"f16", {Type::ieee, 16}},
      {"f16x2", {Type::ieee, 16, 2}},    {"bf16", {Type::bfloat, 16}},
      {"bf16x2", {Type::bfloat, 16, 2}}, {"f32", {Type::ieee, 32}},
      {"f64", {Type::ieee, 64}}};
  const auto found = types.find(name);
  return found != types.end() ? std::optional(found->second) : std::nullopt;
}

/// It is not modelled if any part of its name is unknown.
inline void decode_name(Instruction& instruction) {
  static const auto operations = numbered(PERFSCOPE_NAMES_IN(PERFSCOPE_PTX_OPERATIONS));
  static const auto modifiers = numbered(PERFSCOPE_NAMES_IN(PERFSCOPE_PTX_MODIFIERS));
  std::string_view rest = instruction.name;
  const auto operation = operations.find(detail::take_item(rest, '.'));
  if (operation == operations.end()) return;
  for (int types = 0; !rest.empty();) {
    std::string_view part = detail::take_item(rest, '.');
    if (detail::matches_one({"shared::cta", "param::*"}, part))
      part = part.substr(0, part.find(':'));
    if (const std::optional<Type> type = type_named(part)) {
      instruction.from = *type;
      if (types++ == 0) instruction.type = *type;
    } else if (const auto modifier = modifiers.find(part); modifier != modifiers.end()) {
      instruction.modifiers.set(modifier->second);
    } else if (!detail::matches_one({"L1::*", "L2::evict*", "L2::*B"},
                                    part)) {  // Hints to the caches.
      return;
    }
  }
  const auto op = static_cast<Op>(operation->second);
  instruction.op = op == Op::ldu       ? Op::ld
                   : op == Op::barrier ? Op::bar
                   : op == Op::fence   ? Op::membar
                                       : op;
}

inline bool has_result(const Instruction& instruction) {
  const Op op = instruction.op;
  return op == Op::bar ? instruction.has(Modifier::red)
                       : op != Op::st && op != Op::red && op < Op::bar;
}

inline std::size_t vector_length(const Instruction& instruction) {
  return instruction.has(Modifier::v4) ? 4 : instruction.has(Modifier::v2) ? 2 : 1;
}

/// The emulator reads that many sources without looking.
inline bool has_its_operands(const Instruction& instruction) {
  const std::size_t in = instruction.in.size();
  const std::size_t out = instruction.out.size();
  const auto one_if = [](bool condition) { return condition ? 1U : 0U; };
  const bool is_sized = instruction.type.bytes() > 0;
  switch (instruction.op) {
    case Op::ld: return is_sized && in == 1 && out == vector_length(instruction);
    case Op::st: return is_sized && in == 1 + vector_length(instruction);
    case Op::atom:
    case Op::red:
      return is_sized && in == 2 + one_if(instruction.has(Modifier::cas)) &&
             vector_length(instruction) == 1;
    case Op::mov: return in * out <= 4 && (in == 1 || out == 1) && in * out != 3;
    case Op::cvt: return in == 1 + one_if(instruction.type.packed > instruction.from.packed);
    case Op::setp:
    case Op::set:
      return in == 2 + one_if(instruction.has(Modifier::and_) || instruction.has(Modifier::or_) ||
                              instruction.has(Modifier::xor_));
    case Op::bar: return in >= 1 + one_if(instruction.has(Modifier::red));
    case Op::abs:
    case Op::neg:
    case Op::not_:
    case Op::cnot:
    case Op::popc:
    case Op::clz:
    case Op::brev:
    case Op::bfind:
    case Op::rcp:
    case Op::sqrt:
    case Op::rsqrt:
    case Op::sin:
    case Op::cos:
    case Op::lg2:
    case Op::ex2:
    case Op::tanh:
    case Op::testp:
    case Op::cvta:
    case Op::isspacep: return in == 1;
    case Op::mad:
    case Op::fma:
    case Op::madc:
    case Op::mad24:
    case Op::sad:
    case Op::dp4a:
    case Op::shf:
    case Op::bfe:
    case Op::prmt:
    case Op::selp: return in == 3;
    case Op::lop3:
    case Op::bfi:
    case Op::shfl: return in == 4;
    case Op::activemask:
    case Op::membar:
    case Op::exit:
    case Op::trap: return in == 0;
    default: return in == 2;
  }
}

}  // namespace perfscope::tool::kernel

#endif
