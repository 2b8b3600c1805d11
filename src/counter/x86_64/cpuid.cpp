// The processor that a counted program sees: a Haswell, which is the x86-64-v3 level with AES.
#include <cpuid.h>

#include <array>
#include <cstring>
#include <vector>

#include "counter/x86_64/routines.hpp"

namespace profgate::counter {
namespace {

using CpuidRegisters = std::array<std::uint32_t, 4>;

constexpr std::uint32_t every_bit = ~0U;
constexpr std::uint32_t every_subleaf = ~0U;

/// The processor's own answer, less the bits that are not in `shown`.
CpuidRegisters real_cpuid(std::uint32_t leaf, std::uint32_t subleaf, const CpuidRegisters& shown) {
  CpuidRegisters real{};
  __get_cpuid_count(leaf, subleaf, real.data(), &real[1], &real[2], &real[3]);
  return {real[0] & shown[0], real[1] & shown[1], real[2] & shown[2], real[3] & shown[3]};
}

std::vector<CpuidAnswer> make_cpuid_answers() {
  std::vector<CpuidAnswer> answers;
  const auto answer = [&](std::uint32_t leaf, std::uint32_t subleaf, const CpuidRegisters& with) {
    const std::uint32_t mask = subleaf == every_subleaf ? 0 : every_bit;
    answers.push_back({every_bit, leaf, mask, subleaf & mask, with[0], with[1], with[2], with[3]});
  };
  answer(0, every_subleaf, {13, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx});
  const CpuidRegisters features = real_cpuid(
      1, 0,
      {0, 0,
       bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_MOVBE |
           bit_POPCNT | bit_AES | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C | bit_RDRND,
       0x078bfbff});
  answer(1, every_subleaf, {0x306c3, 0x10800, features[2], features[3]});
  // Leaf 2 refers to leaf 4 for the caches: 32 KB each for data and code, 256 KB and 8 MB.
  answer(2, every_subleaf, {0xff01, 0, 0, 0});
  answer(4, 0, {0x121, 0x1c0003f, 0x3f, 0});
  answer(4, 1, {0x122, 0x1c0003f, 0x3f, 0});
  answer(4, 2, {0x143, 0x1c0003f, 0x1ff, 0});
  answer(4, 3, {0x163, 0x3c0003f, 0x1fff, 6});
  // Without "fast rep movsb", memcpy uses loops, whose counts grow with the size.
  answer(7, 0, real_cpuid(7, 0, {0, bit_BMI | bit_AVX2 | bit_BMI2, 0, 0}));
  // The layout of xsave's area must be the real one. Subleaf 1 would offer its optional forms.
  for (const std::uint32_t subleaf : {0U, 2U, 3U, 4U, 5U, 6U, 7U, 9U, 17U, 18U, 19U}) {
    answer(13, subleaf, real_cpuid(13, subleaf, {every_bit, every_bit, every_bit, every_bit}));
  }
  answer(0x80000000, every_subleaf, {0x80000008, 0, 0, 0});
  answer(0x80000001, every_subleaf, real_cpuid(0x80000001, 0, {0, 0, bit_LAHF_LM | bit_LZCNT, 0x2c100800}));
  constexpr std::array<char, 48> brand{"x86-64 processor, as counted by profgate"};
  for (std::uint32_t i = 0; i < 3; ++i) {
    CpuidRegisters text{};
    std::memcpy(text.data(), &brand.at(i * sizeof text), sizeof text);
    answer(0x80000002 + i, every_subleaf, text);
  }
  answer(0x80000006, every_subleaf, {0, 0, 0x1006040, 0});
  answer(0x80000008, every_subleaf, real_cpuid(0x80000008, 0, {0xffff, 0, 0, 0}));
  answers.push_back({});  // Every other leaf is all zeros.
  return answers;
}

}  // namespace

std::span<const CpuidAnswer> cpuid_answers() {
  static const std::vector<CpuidAnswer> answers = make_cpuid_answers();
  return answers;
}

}  // namespace profgate::counter
