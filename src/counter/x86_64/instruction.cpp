#include "counter/x86_64/instruction.hpp"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace profgate::counter {
namespace {

using InstructionKind = Instruction::Kind;

const ZydisDecoder* zydis_decoder() {
  static const ZydisDecoder decoder = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return made;
  }();
  return &decoder;
}

InstructionKind kind_of(const ZydisDecodedInstruction& decoded) {
  // gs is the counter's own.
  if ((decoded.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) != 0 ||
      decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) {
    return InstructionKind::unsupported;
  }
  const bool direct = decoded.raw.imm[0].is_relative != 0;
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return direct ? InstructionKind::jump : InstructionKind::indirect_jump;
    case ZYDIS_MNEMONIC_CALL:
      return direct ? InstructionKind::call : InstructionKind::indirect_call;
    case ZYDIS_MNEMONIC_RET:
      return InstructionKind::ret;
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
      return InstructionKind::branch_on_rcx;
    case ZYDIS_MNEMONIC_SYSCALL:
      return InstructionKind::system_call;
    case ZYDIS_MNEMONIC_CPUID:
      return InstructionKind::cpuid;
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
      return InstructionKind::trap;
    case ZYDIS_MNEMONIC_INT:
      return decoded.raw.imm[0].value.u == 0x80 ? InstructionKind::unsupported : InstructionKind::trap;
    case ZYDIS_MNEMONIC_MOV:  // To a segment register?
      return decoded.opcode == 0x8e ? InstructionKind::unsupported : InstructionKind::plain;
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
    case ZYDIS_MNEMONIC_XBEGIN:
      return InstructionKind::unsupported;
    default:
      if (!direct) {
        return InstructionKind::plain;
      }
      return decoded.meta.category == ZYDIS_CATEGORY_COND_BR ? InstructionKind::branch
                                                             : InstructionKind::unsupported;
  }
}

Instruction::Flags flags_of(const ZydisDecodedInstruction& decoded) {
  switch (decoded.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
      return Instruction::Flags::overwritten;
    default:
      return decoded.cpu_flags && decoded.cpu_flags->tested != 0 ? Instruction::Flags::read
                                                                 : Instruction::Flags::kept;
  }
}

bool is_division(ZydisMnemonic mnemonic) {
  switch (mnemonic) {
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
    case ZYDIS_MNEMONIC_DIVSS:
    case ZYDIS_MNEMONIC_DIVSD:
    case ZYDIS_MNEMONIC_DIVPS:
    case ZYDIS_MNEMONIC_DIVPD:
    case ZYDIS_MNEMONIC_VDIVSS:
    case ZYDIS_MNEMONIC_VDIVSD:
    case ZYDIS_MNEMONIC_VDIVPS:
    case ZYDIS_MNEMONIC_VDIVPD:
    case ZYDIS_MNEMONIC_FDIV:
    case ZYDIS_MNEMONIC_FDIVP:
    case ZYDIS_MNEMONIC_FDIVR:
    case ZYDIS_MNEMONIC_FDIVRP:
      return true;
    default:
      return false;
  }
}

/// As longjmp and the unwinder do: by `mov` or `pop`.
bool loads_stack_pointer(const ZydisDecodedInstruction& decoded) {
  const auto& raw = decoded.raw;
  return decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
         ((decoded.opcode == 0x89 && raw.modrm.mod == 3 && raw.modrm.rm == 4 && raw.rex.B == 0) ||
          (decoded.opcode == 0x8b && raw.modrm.reg == 4 && raw.rex.R == 0) ||
          (decoded.opcode == 0x5c && raw.rex.B == 0));
}

bool stores_off_stack(const ZydisDecoderContext& context, const ZydisDecodedInstruction& decoded) {
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  ZydisDecoderDecodeOperands(zydis_decoder(), &context, &decoded, operands.data(), decoded.operand_count);
  return std::ranges::any_of(operands, [](const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 && operand.mem.base != ZYDIS_REGISTER_RSP;
  });
}

/// Readies an operand relative to rip for being based on one of the first eight registers in its place.
void prepare_relative(const ZydisDecodedInstruction& decoded, Instruction& instruction) {
  const auto& raw = decoded.raw;
  constexpr std::uint8_t inverted_base_extension = 0x20;
  unsigned third_operand = 0;
  if (decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
    third_operand = raw.vex.vvvv ^ 15U;
    instruction.bytes.at(raw.vex.offset + 1U) |= raw.vex.size == 3 ? inverted_base_extension : 0;
  } else if (decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
    third_operand = raw.evex.vvvv ^ 15U;
    instruction.bytes.at(raw.evex.offset + 1U) |= inverted_base_extension;
  } else if (decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_XOP) {
    third_operand = raw.xop.vvvv ^ 15U;
    instruction.bytes.at(raw.xop.offset + 1U) |= inverted_base_extension;
  } else if ((decoded.attributes & ZYDIS_ATTRIB_HAS_REX) != 0) {
    instruction.bytes.at(raw.rex.offset) &= 0xfeU;
  }
  instruction.relative_modrm = raw.modrm.offset;
  instruction.target = instruction.end() + static_cast<std::uint64_t>(raw.disp.value);
  // No instruction with a ModRM operand in memory uses rdi, rsi or rbp without naming it.
  instruction.unused_register = 7;
  while (instruction.unused_register == raw.modrm.reg ||
         instruction.unused_register == (third_operand & 7U)) {
    --instruction.unused_register;
  }
}

/// Turns `jmp OPERAND` or `call OPERAND` into `mov rcx, OPERAND`.
void load_target_instead(const ZydisDecodedInstruction& decoded, Instruction& instruction) {
  const auto original = instruction.bytes;
  const auto& raw = decoded.raw;
  const auto put = [&](unsigned byte) {
    instruction.bytes.at(instruction.size++) = static_cast<std::uint8_t>(byte);
  };
  instruction.size = 0;
  if ((decoded.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS) != 0) {
    put(0x64);
  }
  if (decoded.address_width == 32) {
    put(0x67);
  }
  const bool relative = instruction.relative_modrm != 0;
  put(relative ? 0x48 : 0x48U | raw.rex.X << 1U | raw.rex.B);
  put(0x8b);
  instruction.relative_modrm = relative ? instruction.size : 0;
  put(raw.modrm.mod << 6U | 1U << 3U | raw.modrm.rm);
  std::for_each(original.begin() + raw.modrm.offset + 1, original.begin() + decoded.length, put);
}

}  // namespace

Instruction decode(std::span<const std::uint8_t> bytes, std::uint64_t address, bool find_stores) {
  ZydisDecoderContext context;
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeInstruction(zydis_decoder(), &context, bytes.data(), bytes.size(), &decoded))) {
    return {.address = address, .length = 1, .kind = InstructionKind::unsupported};
  }
  Instruction instruction{.address = address,
                          .size = decoded.length,
                          .length = decoded.length,
                          .kind = kind_of(decoded),
                          .flags = flags_of(decoded),
                          .condition = static_cast<std::uint8_t>(decoded.opcode & 15U),
                          .loads_stack_pointer = loads_stack_pointer(decoded),
                          .is_pause = decoded.mnemonic == ZYDIS_MNEMONIC_PAUSE,
                          .is_division = is_division(decoded.mnemonic),
                          .is_atomic = (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
                                       (decoded.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                                        decoded.raw.modrm.offset != 0 && decoded.raw.modrm.mod != 3),
                          .stores = find_stores && stores_off_stack(context, decoded)};
  if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP || decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64) {
    instruction.size = 0;  // It is counted, but need not run.
    return instruction;
  }
  std::copy_n(bytes.begin(), decoded.length, instruction.bytes.begin());
  const auto& raw = decoded.raw;
  if (raw.imm[0].is_relative != 0) {
    instruction.target = instruction.end() + raw.imm[0].value.u;
  } else if (instruction.kind == InstructionKind::ret) {
    instruction.target = raw.imm[0].value.u;
  } else if (raw.disp.size == 32 && raw.modrm.offset != 0 && raw.modrm.mod == 0 && raw.modrm.rm == 5) {
    prepare_relative(decoded, instruction);
    instruction.kind = decoded.address_width == 64 ? instruction.kind : InstructionKind::unsupported;
  }
  if (instruction.kind == InstructionKind::indirect_call ||
      instruction.kind == InstructionKind::indirect_jump) {
    load_target_instead(decoded, instruction);
  }
  return instruction;
}

std::string describe_instruction(std::span<const std::uint8_t> bytes) {
  ZydisDisassembledInstruction known;
  if (ZYAN_SUCCESS(
          ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, bytes.data(), bytes.size(), &known))) {
    return known.text;
  }
  return fmt::format("{:02x}", fmt::join(bytes.first(std::min(bytes.size(), longest_instruction)), " "));
}

}  // namespace profgate::counter
