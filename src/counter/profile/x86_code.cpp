#include "counter/profile/x86_code.hpp"

#include <Zydis/Zydis.h>

#include "profgate/util/hash.hpp"

namespace profgate::counter {
namespace {

/// Visits each instruction with the offset of its end. Stops at bytes that are no instruction.
template <class Visit>
void for_each_instruction(std::string_view code, Visit visit) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  ZydisDecodedInstruction instruction;
  for (std::size_t at = 0;
       at < code.size() && ZydisDecoderDecodeInstruction(&decoder, nullptr, &code[at], code.size() - at,
                                                         &instruction) == ZYAN_STATUS_SUCCESS;) {
    at += instruction.length;
    visit(instruction, at);
  }
}

}  // namespace

std::uint32_t code_fingerprint(std::string_view code) {
  std::uint64_t hash = 0;
  for_each_instruction(code, [&](const ZydisDecodedInstruction& instruction, std::size_t /*end*/) {
    if (instruction.mnemonic != ZYDIS_MNEMONIC_NOP) {  // Padding depends on the address.
      hash = hash_combine(hash_combine(hash, instruction.opcode), instruction.raw.modrm.reg);
    }
  });
  return static_cast<std::uint32_t>(hash);
}

std::vector<std::uint64_t> addresses_loaded(std::string_view code, std::uint64_t address) {
  std::vector<std::uint64_t> loaded;
  for_each_instruction(code, [&](const ZydisDecodedInstruction& instruction, std::size_t end) {
    const auto& raw = instruction.raw;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_LEA && raw.modrm.mod == 0 && raw.modrm.rm == 5) {
      loaded.push_back(address + end + static_cast<std::uint64_t>(raw.disp.value));  // lea rax, [rip + n]
    } else if (instruction.mnemonic == ZYDIS_MNEMONIC_MOV && raw.imm[0].size == 32) {
      loaded.push_back(raw.imm[0].value.u);  // NOLINT(*-union-access): Zydis's own layout
    }
  });
  return loaded;
}

}  // namespace profgate::counter
